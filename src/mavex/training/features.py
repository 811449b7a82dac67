"""Takes labelled questions through the stages, by way of Feast's offline store, so that no slow work is done twice."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

from msgspec import structs

from mavex.api.answers import Answer
from mavex.api.errors import InvalidInputError, MavexError
from mavex.core import progress
from mavex.core.records import Case, Question
from mavex.core.workers import map_on, worker_count
from mavex.feature_repo.files import FeatureFiles
from mavex.method.inquiry import Inquiry
from mavex.method.recipe import Recipe
from mavex.method.stages import STAGES, STORED_STAGES, Resources, Run, Stage, run_stages, stages_before
from mavex.models.engine import choose_engine
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.training.photos import photo_of
from mavex.training.spool import SpooledCases

# With fewer questions than this, one worker on all cores is done sooner than several that each must load.
FEW = 8
# Of questions whose features are in memory at once. Each takes about 0.1 MB, and Feast makes several copies.
READ_AT_ONCE = 1000


def shard_of(questions: Sequence[Question], shard: int, shards: int) -> list[Question]:
    """By photo, so that a photo's questions share its encodings."""
    chosen = [question for question in questions if int(question.photo_digest, 16) % shards == shard]
    return sorted(chosen, key=lambda question: question.photo_digest)


def compute_stage(home: Home, recipe: Recipe, stage: Stage, questions: Sequence[Question], step: str = "") -> int:
    """Stores the stage's results for the questions that lack one, and returns how many those were."""
    key = stage.key
    assert key
    files, resources = FeatureFiles(home.features, stage.result, home.store), _resources(home, recipe)
    asked = list(files.missing({key(recipe, one): one for one in questions}).values()) if stage.is_in(recipe) else []
    begun = dict(zip(asked, _read_through(resources, asked, stages_before(stage.result)), strict=True))
    if not (pending := {key(recipe, one): one for one in asked if stage.needed(recipe, begun[one])}):
        return 0
    if resources.engine.precision != recipe.precision:
        raise MavexError(
            f"this task would compute in {resources.engine.precision}, but the run began in {recipe.precision}; "
            "run all tasks on like hardware, or set inference.engine and inference.precision"
        )

    def work(run: Run, question: Question) -> object:
        try:
            return run([structs.replace(begun[question], photo=photo_of(home, question))])[0]
        except InvalidInputError as error:
            raise MavexError(f"question {question.id}: {error}") from None

    if len(pending) < FEW:
        resources = dataclasses.replace(resources, workers=1)
    results = map_on([stage.load(resources) for _ in range(resources.workers)], work, pending.values())
    return files.save(zip(progress.track(step or stage.name, pending), results, strict=True))


def load_inquiries(home: Home, recipe: Recipe, questions: Sequence[Question], before: str = "answer") -> list[Inquiry]:
    """From features that are all in the store, up to the stage that fills the field `before`."""
    return _read_through(_resources(home, recipe), questions, stages_before(before))


def stream_inquiries(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Iterator[Inquiry]:
    for part in batched(questions, READ_AT_ONCE, strict=False):
        yield from load_inquiries(home, recipe, part)


def load_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Sequence[Case]:
    return SpooledCases(home.training, (one.case for one in stream_inquiries(home, recipe, questions)))


def compute_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Sequence[Case]:
    return load_cases(home, compute_features(home, recipe, questions), questions)


def inquire(home: Home, folder: Path, version: str, questions: Sequence[Question]) -> list[Inquiry]:
    """As the release in `folder` does."""
    from mavex.release.answerer import Answerer

    recipe = compute_features(home, read_release(folder).recipe, questions)
    resources = replace(_resources(home, recipe), open_answerer=lambda: Answerer(folder, version).answer)
    return _read_through(resources, questions, STAGES)


def answer_questions(home: Home, folder: Path, version: str, questions: Sequence[Question]) -> list[Answer]:
    return [one.answer for one in inquire(home, folder, version, questions) if one.answer]


def at_local_precision(home: Home, recipe: Recipe) -> Recipe:
    return structs.replace(recipe, precision=choose_engine(home, recipe.config.inference).precision)


def compute_features(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Recipe:
    """Stores the features that are lacking, at this machine's precision. Returns the recipe that they are under."""
    recipe = at_local_precision(home, recipe)
    for stage in STORED_STAGES:
        compute_stage(home, recipe, stage, shard_of(questions, 0, 1))
    return recipe


def _read_through(resources: Resources, questions: Sequence[Question], stages: Sequence[Stage]) -> list[Inquiry]:
    """A stored stage's results are read, and the other stages are run."""
    home, recipe = resources.home, resources.recipe

    def run_of(stage: Stage) -> Run:
        # Feast takes seconds to import, which a run with nothing new need not spend.
        from mavex.feature_repo.offline import read_results

        if not (key := stage.key):
            return stage.load(resources)
        return lambda batch: read_results(
            home, recipe, stage.result, [key(recipe, questions[one.row]) for one in batch]
        )

    batch = [
        Inquiry(one.text, item=one.given_item, row=row, dataset=one.dataset, image_id=one.image_id)
        for row, one in enumerate(questions)
    ]
    return run_stages(recipe, batch, run_of, stages)


def _resources(home: Home, recipe: Recipe) -> Resources:
    def open_hits() -> Any:
        from mavex.feature_repo.online import OnlineHits

        return OnlineHits(home, recipe, materialise=True)

    return Resources(home, recipe, open_hits, workers=worker_count())
