"""Time and memory at ten times the articles, edges, pool images and questions."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from enlarge import enlarge_pool, enlarge_questions, enlarge_text
from msgspec.structs import replace
from subject import Subject, borrowing_home
from timing import job_cost, row, seconds

from mavex.core.photos import Photo
from mavex.core.records import IMAGES, Case, Question
from mavex.core.workers import worker_count
from mavex.method.knowledge import image_pool
from mavex.method.knowledge.conceptnet import ConceptNet
from mavex.method.knowledge.source import index_folder
from mavex.method.knowledge.text_index import TextIndex, build_text_index
from mavex.method.knowledge.wikipedia import Wikipedia
from mavex.method.recipe import Recipe
from mavex.method.stages import STORED_STAGES
from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models
from mavex.storage.home import Home

SIZES = (1, 10)
READERS = {"wikipedia": Wikipedia(), "conceptnet": ConceptNet()}
QUESTIONS_TIMED = 20


def time_growth(subject: Subject) -> None:
    from mavex.training.features import load_cases

    questions = [question for question in subject.questions if question.split != "test"]
    cases = load_cases(subject.home, subject.recipe, questions)
    with tempfile.TemporaryDirectory(dir=subject.home.root) as folder:
        homes = {times: borrowing_home(Path(folder, str(times)), subject.home) for times in SIZES}
        grow_text(subject, homes)
        time_retrieval(subject, homes, questions[:QUESTIONS_TIMED], cases[:QUESTIONS_TIMED])
        grow_questions(subject, homes, questions, cases)
        grow_pool(subject, homes)


def grow_text(subject: Subject, homes: Mapping[int, Home]) -> None:
    for times, home in homes.items():
        enlarge_text(subject.data, home.root / "data", times)
    for name, source in READERS.items():
        for home in homes.values():
            (folder := home.knowledge / name).mkdir(parents=True)
            files = source.files(home.root / "data")
            cost = job_cost(build_text_index, folder, source, files, name)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e9
            row(f"Indexing {sum(map(source.count, files)):,} {name} records", f"{cost}; {size:.2f} GB of index")


def grow_pool(subject: Subject, homes: Mapping[int, Home]) -> None:
    real = image_pool.read_listing(subject.data)
    for times, home in homes.items():
        images = list(islice(cycle(real), times * len(real)))
        (folder := home.root / "pool").mkdir()
        # Each image costs the same pass of the network. So only a tenth is embedded, as if the job had been resumed.
        embedded = times * (len(real) // (10 * image_pool.IMAGES_PER_PART) + 1) * image_pool.IMAGES_PER_PART
        for start in range(embedded, len(images), image_pool.IMAGES_PER_PART):
            (folder / f"{start:012}.npy").touch()
        cost = job_cost(_index_pool, folder, subject.data, images, home, subject.recipe)
        row(f"Indexing a pool of {len(images):,} images, {min(embedded, len(images)):,} of them new", cost)


def grow_questions(
    subject: Subject, homes: Mapping[int, Home], questions: Sequence[Question], cases: Sequence[Case]
) -> None:
    config = subject.recipe.config
    recipe = replace(subject.recipe, config=replace(config, training=replace(config.training, epochs=1)))
    for times, home in homes.items():
        home.knowledge.mkdir(exist_ok=True)
        for index in recipe.snapshot.values():
            (home.knowledge / index).symlink_to(subject.home.knowledge / index)
        copies = enlarge_questions(home, recipe, questions, cases, times)
        row(f"Checking {len(copies):,} questions", job_cost(_check, home, subject.data, times))
        row("Finding and reading their features, and one epoch", job_cost(_train, home, recipe, copies))
        shutil.rmtree(home.features)


class _NoHits:
    def read(self, keys: Sequence[str]) -> dict:
        return {}

    def write(self, hits: Mapping) -> None:
        """Nothing is kept, so that every query goes to the index."""


def time_retrieval(
    subject: Subject, homes: Mapping[int, Home], questions: Sequence[Question], cases: Sequence[Case]
) -> None:
    from mavex.method.retrieval.retriever import Retriever

    pool, count = (
        index_folder(subject.home, subject.recipe.snapshot, IMAGES),
        len(image_pool.read_listing(subject.data)),
    )
    snapshot, settings = {name: name for name in (*READERS, IMAGES)}, subject.recipe.config.retrieval
    retrievers, indexes, times = [], [], []
    for size, home in homes.items():
        enlarge_pool(pool, home.knowledge / IMAGES, size * count)
        retrievers.append(Retriever(subject.engine, Models(home, subject.recipe.models), snapshot, _NoHits(), settings))
        indexes.append([TextIndex(home.knowledge / name) for name in READERS])
    for question, case in zip(questions, cases, strict=True):
        photo, known = Photo(Path(question.photo).read_bytes()), case.knowledge
        queries = {query for owner in (*known.phrases, *known.candidates) for query in owner.queries}
        whole = [seconds(retriever.retrieve, photo, case.proposal) for retriever in retrievers]
        search = [
            sum(seconds(index.search, query, settings.search_depth) for index in of_size for query in queries)
            for of_size in indexes
        ]
        times.append([whole, search])
    for name, (small, large) in zip(("Retrieval", "Its text searches alone"), np.median(times, 0), strict=True):
        row(f"{name}, with nothing stored", f"{small:.3f} s, and {large:.3f} s at ten times: {large / small:.2f}x")

    home = homes[SIZES[0]]
    enlarge_pool(pool, million := home.root / "million", 1_000_000)
    images = image_pool.ImagePool(million, subject.engine, subject.models)
    statements = [[candidate.statement for candidate in case.knowledge.candidates] for case in cases]
    searches = [seconds(images.search, said, settings.images_per_answer) for said in statements]
    row("Image search among a million, with the text encoder", f"{np.median(searches):.3f} s")


def _index_pool(folder: Path, data: Path, images: Sequence[image_pool.PoolImage], home: Home, recipe: Recipe) -> None:
    engine = choose_engine(home, recipe.config.inference, worker_count())
    image_pool.build_image_pool(folder, data, images, engine, Models(home, recipe.models))


def _check(home: Home, data: Path, times: int) -> None:
    from mavex.data.ingest import read_rows
    from mavex.data.validation import validate

    rows = [row for row in read_rows(data) if row.split != "test"]
    for copy in range(times):  # a path of its own, so that each copy's photos are decoded
        (home.root / f"photos-{copy}").symlink_to(data)
    copies = [
        replace(row, id=f"{row.id}-{copy}", photo=str(home.root / f"photos-{copy}" / Path(row.photo).relative_to(data)))
        for copy in range(times)
        for row in rows
    ]
    validate(copies, home.reports, ["train"])


def _train(home: Home, recipe: Recipe, questions: Sequence[Question]) -> None:
    from mavex.training import features, fit

    if any(features.compute_stage(home, recipe, stage, questions) for stage in STORED_STAGES):
        raise SystemExit("the copies' features were not found")
    fit.train_validator(home, recipe, questions)
