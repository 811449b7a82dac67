"""The command line. Exit codes: 0 done, 1 failed, 2 wrong use."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence

from mavex.cli.options import asking, data, operating, training
from mavex.errors import MavexError


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts background jobs with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    try:
        importlib.import_module(f"mavex.cli.{options.command}").main(options)
    except (MavexError, OSError) as error:
        print(f"mavex: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mavex: stopped; finished work is kept", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mavex",
        description="Answers questions about photos that need outside knowledge.",
        epilog="All state is under MAVEX_HOME (default ~/.mavex).",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for group in (training, data, operating, asking):
        group.add_commands(commands)
    return parser
