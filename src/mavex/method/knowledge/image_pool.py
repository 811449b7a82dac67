"""S2's external visual knowledge: SigLIP search over a corpus of images."""

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from mavex.api.answers import Evidence
from mavex.api.errors import InvalidInputError, MavexError
from mavex.core import progress
from mavex.core.photos import SUFFIXES, Photo
from mavex.core.records import IMAGES, Array, Finding
from mavex.core.workers import map_on, worker_count
from mavex.data.files import as_saved, files_under, is_file
from mavex.data.table import Report, read_json_lines, refuse
from mavex.models.engine import Engine, Network, Run
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad, token_id
from mavex.storage.atomic import write_file

FOLDER = "image-pool"
VISION, TEXT = Network("siglip", "SiglipVision", "int8"), Network("siglip", "SiglipText", "int8")
IMAGES_PER_PART = 64
# SigLIP reads its last position, and was trained on texts padded to this length.
TEXT_LENGTH = 64


class PoolImage(msgspec.Struct, frozen=True):
    file_name: str
    captions: tuple[str, ...] = ()


def read_listing(data: Path, report: Report = refuse) -> list[PoolImage]:
    """Without a listing, the pool is every photo in the folder, captioned by its name."""
    folder = data / FOLDER
    if not (path := folder / "metadata.jsonl").exists():
        photos = [photo for photo in files_under(folder) if photo.suffix.lower() in SUFFIXES]
        return [PoolImage(one.relative_to(folder).as_posix(), (re.sub("[-_]+", " ", one.stem),)) for one in photos]
    images = []
    for number, image in read_json_lines(path, PoolImage, report):
        if is_file(photo := as_saved(folder / image.file_name)):
            saved = Path(*photo.parts[-len(Path(image.file_name).parts) :])
            images.append(PoolImage(saved.as_posix(), image.captions))
        else:
            report(f"{path} line {number}: {image.file_name} is missing")
    return images


def build_image_pool(folder: Path, data: Path, images: Sequence[PoolImage], engine: Engine, models: Models) -> None:
    """Embed the images in small parts, leaving alone those that an interrupted call finished."""
    model = models.folder("siglip")
    workers = [engine.load(VISION, model) for _ in range(worker_count())]
    side = json.loads((model / "preprocessor_config.json").read_bytes())["size"]["height"]

    def read(image: PoolImage) -> Array:
        path = data / FOLDER / image.file_name
        try:
            return Photo(path.read_bytes()).pixels(side)
        except InvalidInputError as error:
            raise MavexError(f"{path}: {error}") from None

    def embed(run: Run, batch: Sequence[PoolImage]) -> Array:
        return run(np.concatenate([read(image) for image in batch]))[0]

    starts = range(0, len(images), IMAGES_PER_PART)
    for start in progress.track("Indexing images", [start for start in starts if not _part(folder, start).exists()]):
        chosen = images[start : start + IMAGES_PER_PART]
        vectors = list(
            map_on(workers, embed, (chosen[at : at + engine.batch] for at in range(0, len(chosen), engine.batch)))
        )
        np.save(part := io.BytesIO(), np.concatenate(vectors).astype(np.float16))
        write_file(_part(folder, start), part.getvalue())
    write_file(folder / "images.json", msgspec.json.encode([PoolImage(i.file_name, i.captions[:1]) for i in images]))


class ImagePool:
    def __init__(self, folder: Path, engine: Engine, models: Models) -> None:
        self._images = msgspec.json.decode((folder / "images.json").read_bytes(), type=list[PoolImage])
        self._vectors = np.concatenate([np.load(part) for part in sorted(folder.glob("*.npy"))], dtype=np.float32)
        self._tokenizer = load_tokenizer(models.folder("siglip"), TEXT_LENGTH)
        self._embed = engine.load(TEXT, models.folder("siglip"))

    def search(self, statements: Sequence[str], count: int) -> list[Finding]:
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch(list(statements))]
        (vectors,) = self._embed(pad(rows, token_id(self._tokenizer, "</s>"), TEXT_LENGTH))
        count, findings = min(count, len(self._images)), []
        for scores in vectors @ self._vectors.T:
            best = sorted(np.argpartition(scores, -count)[-count:], key=lambda row: -scores[row])
            evidence = tuple(self._evidence(self._images[row], float(scores[row])) for row in best)
            findings.append(Finding(self._vectors[best].astype(np.float16), evidence))
        return findings

    @staticmethod
    def _evidence(image: PoolImage, score: float) -> Evidence:
        return Evidence(IMAGES, "".join(image.captions), f"{FOLDER}/{image.file_name}", score)


def _part(folder: Path, start: int) -> Path:
    return folder / f"{start:012}.npy"
