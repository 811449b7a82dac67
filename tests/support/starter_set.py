"""A tiny data folder in the public formats. Its questions and facts are model-labelled: it is no benchmark."""

import json
import shutil
from pathlib import Path
from typing import Any

from mavex.core.digests import digest_bytes
from mavex.core.sample_photos import starter_photo
from mavex.storage.atomic import build_once, write_file
from mavex.storage.home import Home

ANNOTATORS = 10


def starter_folder(home: Home) -> Path:
    content = Path(__file__).with_suffix(".json").read_bytes()
    return build_once(home.cache / f"starter-{digest_bytes(content)}", lambda draft: _write(draft, json.loads(content)))


def _write(folder: Path, starter: dict[str, Any]) -> None:
    _write_questions(folder, starter["questions"])
    _write_knowledge(folder, starter)


def _write_questions(folder: Path, entries: list[dict[str, str]]) -> None:
    photos = list(dict.fromkeys(entry["photo"] for entry in entries))
    tables: dict[str, list[object]] = {"train": [], "val": [], "questions": [], "annotations": []}
    for number, entry in enumerate(entries):
        image = photos.index(entry["photo"])
        asked = {"question_id": number, "image_id": image, "question": entry["question"]}
        if entry["split"] == "test":
            tables["questions"].append(asked)
            tables["annotations"].append({"question_id": number, "answers": [{"answer": entry["answer"]}] * ANNOTATORS})
            photo = f"okvqa/images/val2014/COCO_val2014_{image:012}.jpg"
        else:
            name = "train" if entry["split"] == "train" else "val"
            tables[name].append(asked | {"direct_answers": [entry["answer"]] * ANNOTATORS})
            photo = f"aokvqa/images/{name}2017/{image:012}.jpg"
        write_file(folder / photo, starter_photo(entry["photo"]).read_bytes())
    for path, table in {
        "aokvqa/aokvqa_v1p0_train.json": tables["train"],
        "aokvqa/aokvqa_v1p0_val.json": tables["val"],
        "okvqa/OpenEnded_mscoco_val2014_questions.json": {"questions": tables["questions"]},
        "okvqa/mscoco_val2014_annotations.json": {"annotations": tables["annotations"]},
    }.items():
        write_file(folder / path, json.dumps(table, indent=1).encode())


def _write_knowledge(folder: Path, starter: dict[str, Any]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    articles = [
        {"title": title, "url": f"starter:{title}", "text": text} for title, text in starter["articles"].items()
    ]
    (folder / "wikipedia").mkdir()
    pq.write_table(pa.Table.from_pylist(articles), folder / "wikipedia" / "starter.parquet")
    edges = [
        f"starter:{start}/{relation}/{end}\t/r/{relation}\t/c/en/{start}\t/c/en/{end}\t{{}}\n"
        for start, relation, end in starter["edges"]
    ]
    write_file(folder / "conceptnet" / "starter.csv", "".join(edges).encode())
    solved = [json.dumps({"question": question, "answers": [answer]}) + "\n" for question, answer in starter["solved"]]
    write_file(folder / "text-only" / "starter-train.jsonl", "".join(solved).encode())
    listing = [
        json.dumps({"file_name": name, "captions": [caption]}) + "\n" for name, caption in starter["pool"].items()
    ]
    write_file(folder / "image-pool" / "metadata.jsonl", "".join(listing).encode())
    for name in starter["pool"]:
        shutil.copyfile(starter_photo(name), folder / "image-pool" / name)
