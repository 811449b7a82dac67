from argparse import Namespace

from mavex.cli.bars import showing_progress
from mavex.cli.printing import answer_lines, show
from mavex.client import Client
from mavex.config import Config
from mavex.data.starter import DEMO_PHOTO, DEMO_QUESTION, starter_folder, starter_photo
from mavex.home import Home
from mavex.lifecycle.parts import fetch_release
from mavex.pipelines.local import run_pipeline
from mavex.registry import Registry
from mavex.server.process import Ports, running_server
from mavex.server.runtime import fetch_runtime


def main(options: Namespace) -> None:
    home, photo = Home.from_environment(), starter_photo(DEMO_PHOTO)
    with showing_progress():
        fetch_runtime(home)  # first, so that a machine that cannot serve is told before it trains
        outcome = run_pipeline(home, starter_folder(home), Config(shards=1), starter=True)
        fetch_release(home, Registry(home), outcome.release)
        with running_server(home, outcome.release, Ports()) as server, Client(server.url, tls=False) as client:
            answer = client.ask(photo, DEMO_QUESTION)
    lines = [
        "",
        "The starter set is tiny and model-labelled: it shows the product, and measures nothing.",
        f"Photo:    {photo}",
        f"Question: {DEMO_QUESTION}",
        f"Answer, from Triton over gRPC at {server.url}:",
        "",
        *answer_lines(answer),
    ]
    show(answer, lines, options.json)
