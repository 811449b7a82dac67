"""The commands that call a server."""

from pathlib import Path

from mavex.cli.options.common import PRINTS, Commands
from mavex.server.address import DEFAULT_URL


def add_commands(commands: Commands) -> None:
    ask = commands.add_parser("ask", parents=[PRINTS], help="ask a running server one question")
    ask.add_argument("photo", type=Path, metavar="PHOTO")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("--candidate", action="append", metavar="TEXT", help="validate these answers; may be repeated")
    ask.add_argument("--url", default=DEFAULT_URL, metavar="HOST:PORT", help=f"default {DEFAULT_URL}")
