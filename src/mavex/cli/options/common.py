"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, _SubParsersAction
from pathlib import Path

type Commands = _SubParsersAction[ArgumentParser]


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise ArgumentTypeError("must be more than 0 seconds, and a day at most")
    return float(text)


def location(text: str) -> Path | str:
    """A `Path` would drop a slash of `s3://`."""
    return text if text.startswith("s3://") else Path(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a port, 0 to 65535")
    return int(text)


PRINTS = ArgumentParser(add_help=False)
PRINTS.add_argument("--json", action="store_true", help="print the result as JSON")

READS = ArgumentParser(add_help=False, parents=[PRINTS])
READS.add_argument("--data", type=location, required=True, metavar="DIR", help="the data folder, or s3://BUCKET/PREFIX")
READS.add_argument("--limit", type=count, metavar="N", help="at most N questions of each split")
