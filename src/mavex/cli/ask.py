from argparse import Namespace

from mavex.api.client import Client
from mavex.cli.printing import answer_lines, show


def main(options: Namespace) -> None:
    with Client(options.url, options.timeout) as client:
        if options.candidate:
            answer = client.validate(options.photo, options.question, options.candidate, item=options.item)
        else:
            answer = client.ask(options.photo, options.question, item=options.item)
    show(answer, answer_lines(answer), options.json)
