"""The command line. Exit codes: 0 done, 1 failed, 2 wrong use."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence
from types import ModuleType

from mavex.api.errors import MavexError, explain
from mavex.cli.options import asking, data, operating, training
from mavex.core.progress import show_logs

# These start the models, or count on Linux's ways of sharing out cores and ending processes.
NEED_LINUX = ("demo", "run", "evaluate", "serve", "data")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts background jobs with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    show_logs()
    try:
        _load(options.command).main(options)
        sys.stdout.flush()
    except Exception as error:
        if not (line := explain(error)):
            raise
        print(f"mavex: {line}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mavex: stopped; finished work is kept", file=sys.stderr)
        return 1
    return 0


def _load(command: str) -> ModuleType:
    if command in NEED_LINUX and sys.platform != "linux":
        raise MavexError(f"`mavex {command}` needs Linux; run it there or in WSL 2, and ask that server with --url")
    return importlib.import_module(f"mavex.cli.{command}")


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
