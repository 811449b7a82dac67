"""Generates several times the articles, edges, pool images and stored questions, from the real ones.

A copy has a name of its own and the original's words, so every word is as many times more frequent.
"""

import gzip
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from mavex.core.records import Case, Question
from mavex.feature_repo.files import KNOWLEDGE, PROPOSAL, FeatureFiles
from mavex.method.knowledge.conceptnet import ConceptNet
from mavex.method.knowledge.image_pool import PoolImage
from mavex.method.knowledge.wikipedia import Wikipedia
from mavex.method.recipe import Recipe
from mavex.storage.home import Home

# About what a run saves at a time.
QUESTIONS_PER_SHARD = 32


def enlarge_text(data: Path, target: Path, times: int) -> None:
    for name in ("wikipedia", "conceptnet"):
        (target / name).mkdir(parents=True)
    for copy in range(times):
        mark = f"q{copy}" if copy else ""
        for path in Wikipedia().files(data):
            table = pq.read_table(path)
            for column in ("title", "url") if copy else ():
                marked = pc.binary_join_element_wise(table[column].cast("string"), mark, " ")
                table = table.set_column(table.schema.get_field_index(column), column, marked)
            pq.write_table(table, target / "wikipedia" / f"{copy}-{path.name}", row_group_size=1000)
        for path in ConceptNet().files(data):
            edges = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            marked = edges.replace(b"\t/c/en/", f"\t/c/en/{mark}_".encode()) if copy else edges
            (target / "conceptnet" / f"{copy}-{path.stem}.csv").write_bytes(marked)


def enlarge_pool(index: Path, target: Path, count: int) -> None:
    """An index of `count` images, whose vectors repeat the real ones."""
    target.mkdir(parents=True)
    vectors = np.concatenate([np.load(part) for part in sorted(index.glob("*.npy"))])
    for start in range(0, count, len(vectors)):
        np.save(target / f"{start:012}.npy", vectors[: count - start])
    images = msgspec.json.decode((index / "images.json").read_bytes(), type=list[PoolImage])
    (target / "images.json").write_bytes(msgspec.json.encode(list(islice(cycle(images), count))))


def enlarge_questions(
    home: Home, recipe: Recipe, questions: Sequence[Question], cases: Sequence[Case], times: int
) -> list[Question]:
    """Store each question's features again under new keys."""
    copies = [
        (replace(question, id=f"{question.id}-{copy}", text=f"{question.text} {copy}"), case)
        for copy in range(times)
        for question, case in zip(questions, cases, strict=True)
    ]
    for start in range(0, len(copies), QUESTIONS_PER_SHARD):
        shard = copies[start : start + QUESTIONS_PER_SHARD]
        FeatureFiles(home.features, PROPOSAL).save((recipe.proposal_key(one), case.proposal) for one, case in shard)
        FeatureFiles(home.features, KNOWLEDGE).save((recipe.knowledge_key(one), case.knowledge) for one, case in shard)
    return [question for question, _ in copies]
