"""The commands that make and score releases."""

from pathlib import Path

from mavex.cli.options.common import PRINTS, READS, Commands


def add_commands(commands: Commands) -> None:
    demo = commands.add_parser("demo", parents=[PRINTS], help="serve a small catalogue, ask three questions, and stop")
    demo.add_argument("--config", type=Path, metavar="FILE", help="YAML settings")

    run = commands.add_parser("run", parents=[READS], help="run the training pipeline on this machine")
    run.add_argument("--config", type=Path, metavar="FILE", help="YAML settings, on top of the preset")
    run.add_argument("--preset", choices=("default", "paper", "tuned"), default="default")

    evaluate = commands.add_parser("evaluate", parents=[READS], help="score a release and write the report")
    evaluate.add_argument(
        "version", nargs="?", default="champion", metavar="VERSION", help="or an alias; default champion"
    )
    evaluate.add_argument("--split", choices=("test", "calibration", "all"), default="test")
    evaluate.add_argument(
        "--ablations", action="store_true", help="also train and score variants of the release; slow the first time"
    )
