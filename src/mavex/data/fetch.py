"""Makes a data folder from the public sources."""

import tarfile
import zipfile
from collections.abc import Collection
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import msgspec
import requests

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.data import aokvqa, okvqa
from mavex.data.download import download
from mavex.data.table import GZIP_ERRORS, Row, parse_json
from mavex.storage.atomic import write_file
from mavex.storage.locks import lock_or_refuse

OKVQA = "okvqa.allenai.org/static/data"
AOKVQA = "prior-datasets.s3.us-east-2.amazonaws.com/aokvqa/aokvqa_v1p0.tar.gz"
# COCO's bucket by its S3 name: its own name has no valid certificate.
COCO = "s3.amazonaws.com/images.cocodataset.org"
CONCEPTNET = "s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"
WIKIPEDIA = "huggingface.co/datasets/wikimedia/wikipedia/resolve/b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101"
WIKIPEDIA_FILES = {"simple": 1, "en": 41}
TRANSFERS = 8


class Fetched(msgspec.Struct):
    """`left_out` counts A-OKVQA's questions about OK-VQA's test photos."""

    files: int = 0
    left_out: int = 0


def fetch_data(data: Path, parts: Collection[str], wikipedia: str = "simple", mirror: str | None = None) -> Fetched:
    """Files that the folder has are left as they are."""
    if data.parts[:1] == ("s3:",):
        raise MavexError("fetch into a local folder, then copy that to S3")
    data.mkdir(parents=True, exist_ok=True)
    lock = lock_or_refuse(data / ".fetch.lock", f"another fetch is filling {data}; wait for it")
    with lock, requests.Session() as session:
        fetch = _Fetch(data, session, f"{mirror.rstrip('/')}/" if mirror else "https://")
        if okvqa.FOLDER in parts:
            fetch.okvqa()
        if aokvqa.FOLDER in parts:
            fetch.aokvqa()
        if "conceptnet" in parts:
            fetch.file(CONCEPTNET, data / "conceptnet" / CONCEPTNET.rpartition("/")[2])
        for part in range(count := WIKIPEDIA_FILES[wikipedia] if "wikipedia" in parts else 0):
            name = f"train-{part:05}-of-{count:05}.parquet"
            fetch.file(f"{WIKIPEDIA}.{wikipedia}/{name}", data / "wikipedia" / f"{wikipedia}-{name}")
    return fetch.result


class _Fetch:
    def __init__(self, data: Path, session: requests.Session, base: str) -> None:
        self._data, self._session, self._base = data, session, base
        self.result = Fetched()

    def file(self, address: str, path: Path) -> Path:
        self.result.files += not path.exists()
        return download(self._session, self._base + address, path)

    def okvqa(self) -> None:
        for name in okvqa.ROLES:
            # The questions come last, because they are what makes the split count as present.
            for path in (okvqa.annotations_file(self._data, name), okvqa.questions_file(self._data, name)):
                if not path.exists():
                    write_file(path, self._unpack(f"{OKVQA}/{path.name}.zip", path.name))
        self._complete(okvqa.FOLDER, list(okvqa.read_okvqa(self._data)))

    def aokvqa(self) -> None:
        test = okvqa.questions_file(self._data, "val")
        for name in aokvqa.ROLES:
            if not (path := aokvqa.questions_file(self._data, name)).exists():
                asked = parse_json(self._unpack(f"{OKVQA}/{test.name}.zip", test.name), dict[str, Any], test.name)
                tested = {entry["image_id"] for entry in asked["questions"]}
                entries = parse_json(self._unpack(AOKVQA, path.name), list[dict[str, Any]], path.name)
                kept = [entry for entry in entries if entry["image_id"] not in tested]
                self.result.left_out += len(entries) - len(kept)
                write_file(path, msgspec.json.encode(kept))
        self._complete(aokvqa.FOLDER, list(aokvqa.read_aokvqa(self._data)))

    def _unpack(self, address: str, name: str) -> bytes:
        """One file of an archive. Nothing is written under a name that the archive chose."""
        archive = self.file(address, self._data / ".archives" / address.rpartition("/")[2])
        try:
            if archive.suffix == ".zip":
                with zipfile.ZipFile(archive) as zipped:
                    return zipped.read(next(one for one in zipped.namelist() if Path(one).name == name))
            with tarfile.open(archive) as tar:
                return next(
                    file.read() for one in tar if Path(one.name).name == name and (file := tar.extractfile(one))
                )
        except (StopIteration, zipfile.BadZipFile, tarfile.TarError, *GZIP_ERRORS):
            archive.unlink()
            raise MavexError(f"{self._base}{address} is damaged or lacks {name}; run again") from None

    def _complete(self, name: str, rows: list[Row]) -> None:
        """Fetch the rows' photos, and offer the training rows as solved examples."""
        if fault := next((row.fault for row in rows if row.fault), None):
            raise MavexError(f"{fault}; delete that file and run again")
        photos = [path for path in dict.fromkeys(Path(row.photo) for row in rows if row.photo) if not path.exists()]

        def fetch(path: Path) -> Path:
            return download(self._session, f"{self._base}{COCO}/{path.parent.name}/{path.name}", path)

        with ThreadPool(TRANSFERS) as transfers:  # unlike an executor, it lets Ctrl-C end a stalled transfer
            try:
                for _ in zip(progress.track(f"Photos of {name}", photos), transfers.imap(fetch, photos), strict=True):
                    self.result.files += 1
            except MavexError:
                transfers.terminate()
                transfers.join()
                raise
        solved = self._data / "text-only" / f"{name}-train.jsonl"
        if not list(solved.parent.glob(f"{solved.name}*")):
            examples = [
                {"question": row.question, "image_id": row.image_id, "answers": row.raw_answers or row.answers}
                for row in rows
                if row.split == "train"
            ]
            write_file(solved, msgspec.json.Encoder().encode_lines(examples))
