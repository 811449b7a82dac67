"""The command line. Exit codes: 0 done, 1 failed, 2 wrong use."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from mavex.errors import MavexError
from mavex.server.address import DEFAULT_URL, GRPC_PORT, HTTP_PORT, METRICS_PORT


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
    prints = argparse.ArgumentParser(add_help=False)
    prints.add_argument("--json", action="store_true", help="print the result as JSON")
    reads = argparse.ArgumentParser(add_help=False, parents=[prints])
    reads.add_argument("--data", type=Path, required=True, metavar="DIR", help="the data folder")
    reads.add_argument("--limit", type=_count, metavar="N", help="at most N questions of each split")

    commands.add_parser("demo", parents=[prints], help="train on the starter set, serve it, ask one question, and stop")

    run = commands.add_parser("run", parents=[reads], help="run the training pipeline on this machine")
    run.add_argument("--config", type=Path, metavar="FILE", help="YAML settings, on top of the preset")
    run.add_argument("--preset", choices=("default", "paper"), default="default")

    serve = commands.add_parser("serve", help="serve the champion on 127.0.0.1, in the foreground")
    for name, port in (("grpc", GRPC_PORT), ("http", HTTP_PORT), ("metrics", METRICS_PORT)):
        serve.add_argument(
            f"--{name}-port", type=_port, default=port, metavar="P", help=f"default {port}; 0 takes a free one"
        )

    ask = commands.add_parser("ask", parents=[prints], help="ask a running server one question")
    ask.add_argument("photo", type=Path, metavar="PHOTO")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("--candidate", action="append", metavar="TEXT", help="validate these answers; may be repeated")
    ask.add_argument("--url", default=DEFAULT_URL, metavar="HOST:PORT", help=f"default {DEFAULT_URL}")

    evaluate = commands.add_parser("evaluate", parents=[reads], help="score a release and write the report")
    evaluate.add_argument(
        "version", nargs="?", default="champion", metavar="VERSION", help="or an alias; default champion"
    )
    evaluate.add_argument("--split", choices=("test", "calibration"), default="test")

    models = commands.add_parser("models", help="work the registry")
    actions = models.add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("list", parents=[prints], help="list the releases")
    promote = actions.add_parser("promote", parents=[prints], help="make a release the champion")
    promote.add_argument("version", metavar="VERSION", help="or an alias")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be a port, 0 to 65535")
    return int(text)
