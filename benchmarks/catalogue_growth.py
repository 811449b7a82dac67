"""Times indexing and answers, in process, on a catalogue and on one with ten renamed copies of each of its items.

    python benchmarks/catalogue_growth.py FOLDER

Index FOLDER first. The work on each file is then stored, and only the names and the indexes themselves are timed.
Copies tie, so recognition never stops early among them.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from catalogue_fit import open_catalogue, read_rows
from subject import borrowing_home
from timing import job_cost, row, seconds

from mavex.api.limits import clean_question
from mavex.core.photos import Photo
from mavex.method.config import Config
from mavex.storage.home import Home

SIZES, QUESTIONS = (1, 10), 20


def copy_items(folder, target, times):
    for item in (folder / "catalogue").iterdir():
        for copy in range(times):
            shutil.copytree(item, target / "catalogue" / (item.name + f" {copy}" * bool(copy)))


def answer(recogniser, reader, photo, question):
    reader.read(question, recogniser.recognise(Photo(photo.read_bytes()), question))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, lender, opened = parser.parse_args().folder, Home.from_environment(), []
    with tempfile.TemporaryDirectory(dir=lender.root) as scratch:
        home = borrowing_home(Path(scratch), lender)
        for times in SIZES:
            copy_items(folder, data := home.root / f"data-{times}", times)
            spent = job_cost(open_catalogue, home, data, Config())
            resources, *parts = open_catalogue(home, data, Config())
            items = resources.catalogue.listing.items
            row(f"Indexing {len(items):,} items, with {sum(len(item.photos) for item in items):,} photos", spent)
            opened.append(parts)
        asked = list({one["image"]: one for one in read_rows(folder)}.values())[: QUESTIONS + 1]
        calls = [(folder / "labelled" / one["image"], clean_question(one["question"])) for one in asked]
        small, large = np.median([[seconds(answer, *parts, *call) for parts in opened] for call in calls][1:], 0)
        row("An answer", f"{small:.2f} s, and {large:.2f} s at ten times: {large / small:.2f}x")


if __name__ == "__main__":
    main()
