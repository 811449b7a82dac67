"""The commands that make and check a data folder."""

from pathlib import Path

from mavex.cli.options.common import PRINTS, Commands, location

PARTS = ("okvqa", "aokvqa", "conceptnet", "wikipedia")


def add_commands(commands: Commands) -> None:
    data = commands.add_parser("data", help="check a data folder, or download the public data")
    actions = data.add_subparsers(dest="action", required=True, metavar="ACTION")

    check = actions.add_parser("check", parents=[PRINTS], help="list every problem of a data folder, by file and row")
    fetch = actions.add_parser("fetch", parents=[PRINTS], help="download the public data; run it again to resume")
    # `--data DIR` is how the other commands name the folder.
    for action, kind in ((check, location), (fetch, Path)):
        folder = action.add_mutually_exclusive_group(required=True)
        folder.add_argument("folder", nargs="?", type=kind, metavar="DIR", help="the data folder")
        folder.add_argument("--data", type=kind, metavar="DIR", help="the same")

    fetch.add_argument("--only", action="append", choices=PARTS, help="fetch this part alone; may be repeated")
    fetch.add_argument(
        "--wikipedia",
        choices=("simple", "en"),
        default="simple",
        help="Simple English (the default), or all of English",
    )
    fetch.add_argument("--mirror", metavar="URL", help="fetch https://HOST/PATH from URL/HOST/PATH instead")
