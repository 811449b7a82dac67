"""Saves what a person says of an answer into a data folder, where the next `mavex run` reads it as a label."""

import io
import json
from pathlib import Path

from filelock import FileLock
from PIL import Image

from mavex.api.limits import clean_candidates, clean_item, clean_question
from mavex.core.digests import digest_bytes
from mavex.core.photos import Photo
from mavex.storage.atomic import write_file

# JSON Lines keeps any text exactly, and no spreadsheet runs it.
TABLE, PHOTOS = "questions-marked.jsonl", "marked-photos"


def save_label(data: Path, content: bytes, question: str, answer: str | None, item: str) -> None:
    """`answer` is None if the documents have none. A later mark of the same photo and question replaces this one."""
    row = {"image": f"{PHOTOS}/{digest_bytes(content)}.png", "question": clean_question(question)}
    label = {"answers": clean_candidates([answer]) if answer is not None else [], "item": clean_item(item)}
    pixels = _without_metadata(Photo(content).image)
    with FileLock(data / f".{TABLE}.lock"):
        lines = (data / TABLE).read_bytes().splitlines() if (data / TABLE).exists() else []
        same = json.dumps(row).encode().removesuffix(b"}") + b","
        kept = [line for line in lines if not line.startswith(same)]
        write_file(data / row["image"], pixels)
        write_file(data / TABLE, b"\n".join([*kept, json.dumps(row | label).encode(), b""]))


def _without_metadata(image: Image.Image) -> bytes:
    """Just the pixels that the models saw. A customer's own file may say where it was taken."""
    image.info.clear()
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()
