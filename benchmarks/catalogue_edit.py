"""Times one change to a catalogue, from the start of `mavex run` to a gated release.

    python benchmarks/catalogue_edit.py FOLDER

The champion must be a release of FOLDER. The changes are made in a copy, and each registers a release.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from PIL import Image
from timing import cost, row

from mavex.data.catalogue import find_catalogue


def time_run(name, data):
    with subprocess.Popen([Path(sys.executable).with_name("mavex"), "run", "--data", data], stdout=sys.stderr) as run:
        spent = cost(run.pid, lambda: run.poll() is None)
    if run.returncode:
        sys.exit(f"the run failed after: {name}")
    row(name, spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, mark = parser.parse_args().folder, uuid.uuid4().hex[:6]  # so that no cache has seen the changes
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(shutil.copytree(folder, Path(scratch, folder.name)))
        item = next(item for item in find_catalogue(data).items if item.photos and item.documents)
        manual = next(path for path in item.documents if path.suffix in (".md", ".txt"))
        manual.write_text(f"{manual.read_text()}\n\nIts order number is {mark}.\n")
        time_run("One manual edited", data)
        (added := data / "catalogue" / f"Item {mark}").mkdir()
        (added / manual.name).write_text(f"{manual.read_text()}\n\nIt is new.\n")
        Image.open(item.photos[0]).convert("RGB").rotate(int(mark, 16) % 360).save(added / "photo.jpg")
        time_run("One item added", data)
        shutil.rmtree(manual.parent)
        time_run("One item removed", data)


if __name__ == "__main__":
    main()
