from argparse import Namespace
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.cli.bars import showing_progress
from mavex.cli.options.data import PARTS
from mavex.cli.printing import show
from mavex.storage.home import Home


def main(options: Namespace) -> None:
    {"check": _check, "fetch": _fetch}[options.action](options.folder or options.data, options)


def _check(location: Path | str, options: Namespace) -> None:
    from mavex.data.location import data_folder
    from mavex.training.check import check_folder

    home = Home.from_environment()
    with showing_progress():
        check = check_folder(data_folder(home, location), docs := home.reports / "data-docs")
    lines = [f"Questions: {_counted(check.questions)}", f"Knowledge: {_counted(check.knowledge)}"]
    if check.unused:
        lines += ["Not read:", *(f"  {name}" for name in check.unused)]
    if check.unread_parts:
        lines += ["Parts of documents that were not read:"]
        lines += [f"  {name}: {'; '.join(parts)}" for name, parts in check.unread_parts.items()]
    lines += [line for problem in check.problems for line in ("", *problem.lines())] or ["No problem was found."]
    show(check, lines, options.json)
    if check.problems:
        raise MavexError(f"the data is not valid; Data Docs: {docs / 'index.html'}")


def _fetch(folder: Path, options: Namespace) -> None:
    from mavex.data.fetch import fetch_data

    with showing_progress():
        fetched = fetch_data(folder, options.only or PARTS, options.wikipedia, options.mirror)
    lines = [
        f"Downloaded {fetched.files:,} files. Left out {fetched.left_out:,} A-OKVQA questions about test photos.",
        f"Next: mavex run --data {folder}",
    ]
    show(fetched, lines, options.json)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"
