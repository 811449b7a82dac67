"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, _SubParsersAction
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a port, 0 to 65535")
    return int(text)


PRINTS = ArgumentParser(add_help=False)
PRINTS.add_argument("--json", action="store_true", help="print the result as JSON")

READS = ArgumentParser(add_help=False, parents=[PRINTS])
READS.add_argument("--data", type=Path, required=True, metavar="DIR", help="the data folder")
READS.add_argument("--limit", type=count, metavar="N", help="at most N questions of each split")
