"""The commands that call a server."""

from argparse import ArgumentParser
from pathlib import Path

from mavex.api.address import DEFAULT_URL
from mavex.api.limits import TIMEOUT_SECONDS
from mavex.cli.options.common import PRINTS, Commands, count, port, seconds

UI_PORT = 8080

_CALLS = ArgumentParser(add_help=False)
_CALLS.add_argument("--url", default=DEFAULT_URL, metavar="HOST:PORT", help="the server; default %(default)s")
_CALLS.add_argument(
    "--timeout", type=seconds, default=TIMEOUT_SECONDS, metavar="SECONDS", help="for each answer; default %(default)g"
)


def add_commands(commands: Commands) -> None:
    ask = commands.add_parser("ask", parents=[PRINTS, _CALLS], help="ask a running server one question")
    ask.add_argument("photo", type=Path, metavar="PHOTO")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("--candidate", action="append", metavar="TEXT", help="validate these answers; may be repeated")
    ask.add_argument("--item", metavar="NAME", help="the catalogue's item, if you know it")

    predict = commands.add_parser("predict", parents=[PRINTS, _CALLS], help="answer a file of questions")
    predict.add_argument("file", type=Path, metavar="FILE", help="a table with image, question and optional id")
    predict.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help=".csv or .jsonl; give the same one to resume"
    )
    predict.add_argument("--item-column", default="", metavar="NAME", help="the column that names each row's item")
    predict.add_argument(
        "--candidates-column", default="candidates", metavar="NAME", help="answers to validate; default %(default)s"
    )
    predict.add_argument("--concurrency", type=count, default=4, metavar="N", help="requests at once; default 4")

    ui = commands.add_parser("ui", parents=[_CALLS], help="open a local page for asking a running server")
    ui.add_argument("--port", type=port, default=UI_PORT, metavar="P", help="default %(default)s; 0 takes a free one")
    ui.add_argument("--data", type=Path, metavar="DIR", help="the data folder, to save marked answers into")
    ui.add_argument("--no-browser", action="store_true", help="only print the page's address")
