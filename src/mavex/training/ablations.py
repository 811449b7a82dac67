"""The paper's ablations and the swapped-evidence control: a recipe, trained again with one thing changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
from msgspec import structs

from mavex.core import progress
from mavex.core.digests import digest
from mavex.core.recent import Recent
from mavex.core.records import DOCUMENTS, SOLVED, SOURCES, Array, Case, Question, Split, in_split
from mavex.evaluation.metric import benchmark_score
from mavex.evaluation.report import Ablation, Score
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.recipe import OF_ITEMS, Recipe
from mavex.method.validator.controls import keep_sources, swap_sources
from mavex.method.validator.decision import Calibration, calibrate
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.examples import Examples
from mavex.method.validator.model import Validator
from mavex.method.validator.prediction import load_validator, predict
from mavex.method.validator.signals import PAPER_RULE, unvalidated_signals, validated_signals
from mavex.method.weights import Signals
from mavex.storage.home import Home
from mavex.training.features import at_local_precision, compute_cases
from mavex.training.fit import FITTED, cue_weights, label, train_once
from mavex.training.prepare import index_knowledge

# Gives the cases' signals. J may come from other versions of the same cases.
type Reader = Callable[[Sequence[Case], Sequence[Case]], list[Signals]]
EVERY = (*SOURCES, SOLVED)
NAMES = {"wikipedia": "Wikipedia", "conceptnet": "ConceptNet", "images": "images", SOLVED: "solved examples"}
SEEDS = 3


@dataclass(frozen=True)
class Variant:
    """A system that reads only `sources`, those of them that are `swapped` being another question's."""

    recipe: Recipe
    sources: tuple[str, ...] = EVERY
    swapped: tuple[str, ...] = ()

    def trained_with(self, **changes: object) -> Variant:
        config = self.recipe.config
        changed = structs.replace(config, training=structs.replace(config.training, **changes))
        return replace(self, recipe=structs.replace(self.recipe, config=changed))


def run_ablations(
    home: Home, recipe: Recipe, data: Path, questions: Sequence[Question], split: Split
) -> list[Ablation]:
    """Every row is fitted on the training and calibration questions, and scored on `split`."""
    full = Variant(index_knowledge(home, at_local_precision(home, recipe), data))
    study, seed = Study(home, questions, split), recipe.config.training.seed
    seeds = [full.trained_with(seed=seed + more) for more in range(SEEDS)]
    subsets = [sources for size in range(len(SOURCES) + 1) for sources in combinations(SOURCES, size)]
    verbatim = replace(full, recipe=_not_decontextualised(home, full.recipe, data), sources=("wikipedia",))
    plan = [
        *(("Sources", _name(sources), [replace(full, sources=sources)]) for sources in (*subsets, (SOLVED,), EVERY)),
        ("Swapped evidence", "All four sources", [replace(full, swapped=EVERY)]),
        ("Swapped evidence", "The three sources", [replace(full, swapped=SOURCES)]),
        ("Swapped evidence", "Solved examples", [replace(full, swapped=(SOLVED,))]),
        ("Method", "Mean pooling of each phrase's queries", [full.trained_with(mean_pooling="phrase")]),
        ("Method", "Mean pooling of the question's phrases", [full.trained_with(mean_pooling="question")]),
        ("Method", "No validation", [full.trained_with(validation=False)]),
        *(("Seeds", f"Seed {seed + more}", [one]) for more, one in enumerate(seeds)),
        ("Seeds", "Their ensemble", seeds),
        ("Sources", "Wikipedia, not decontextualised", [verbatim]),
    ]
    whole, oracle = study.scores([full]), study.oracle_scores(full)
    rows = [(table, name, study.scores(members)) for table, name, members in progress.track("Ablations", plan)]
    return [
        Ablation(
            table, name, *(Score.of(one) for rule in (0, 1) for one in (scores[:, rule], (whole - scores)[:, rule]))
        )
        for table, name, scores in [*rows, ("Sources", "The best source for each question (oracle)", oracle)]
    ]


class Study:
    """Scores are [question, rule]: by the config's rule, and by the paper's."""

    def __init__(self, home: Home, questions: Sequence[Question], split: Split) -> None:
        self._home, self._all, self._split = home, questions, split
        self._questions = {name: in_split(questions, name) for name in (*FITTED, split)}
        self._stored: Recent[str, dict[Split, Examples]] = Recent(1)

    def scores(self, members: Sequence[Variant]) -> Array:
        """The members differ in training alone, and their P and J are averaged."""
        read, calibration, cases = self._fit(members)
        return self._score(calibration, cases, read(cases, cases))

    def oracle_scores(self, variant: Variant) -> Array:
        """As in the paper, J comes from whichever source gives the question its best answer."""
        read, calibration, cases = self._fit([variant])
        mixed = (read(cases, keep_sources(cases, [source])) for source in SOURCES)
        best: Array = np.max([self._score(calibration, cases, signals) for signals in mixed], axis=0)
        return best

    def _fit(self, members: Sequence[Variant]) -> tuple[Reader, Calibration, Sequence[Case]]:
        """Also returns the cases to score."""
        splits, config = self._examples(members[0]), members[0].recipe.config
        training, held_out = (splits[split] for split in FITTED)
        validators = [self._validator(member, training, held_out) for member in members]

        def mean(cases: Sequence[Case], part: int) -> list[Array]:
            each = zip(*(predict(validator, cases) for validator in validators), strict=True)
            return [np.mean([p_and_j[part] for p_and_j in predictions], 0) for predictions in each]

        def read(cases: Sequence[Case], for_j: Sequence[Case]) -> list[Signals]:
            predicted = zip(cases, mean(cases, 0), mean(for_j, 1), strict=True)
            return [unvalidated_signals(case, config) | validated_signals(p, j) for case, p, j in predicted]

        signals, cues = read(held_out.cases, held_out.cases), cue_weights(training, config)
        return read, calibrate(signals, held_out.labels, cues, config.decision), splits[self._split].cases

    def _validator(self, variant: Variant, training: Examples, held_out: Examples) -> Validator:
        # The validator reads no solved example, so variants that differ only in those share one.
        changed = [source for source in SOURCES if source not in variant.sources or source in variant.swapped]
        control = [(source, source in variant.swapped) for source in changed]
        weights, _ = train_once(self._home, variant.recipe, self._all, lambda: (training, held_out), control)
        return load_validator(weights, Dimensions.of(training.cases[0]), variant.recipe.config.training)

    def _examples(self, variant: Variant) -> dict[Split, Examples]:
        def load() -> dict[Split, Examples]:
            asked = [question for part in self._questions.values() for question in part]
            cases = dict(zip(asked, compute_cases(self._home, variant.recipe, asked), strict=True))
            return {split: label(part, [cases[one] for one in part]) for split, part in self._questions.items()}

        splits = {}
        for split, stored in self._stored.get(digest(variant.recipe.snapshot), load).items():
            cases = keep_sources(stored.cases, variant.sources)
            if variant.swapped:
                cases = swap_sources(cases, [one.photo_digest for one in self._questions[split]], variant.swapped)
            splits[split] = Examples(cases, stored.labels)
        return splits

    def _score(self, calibration: Calibration, cases: Sequence[Case], signals: Sequence[Signals]) -> Array:
        rows = []
        for question, case, found in zip(self._questions[self._split], cases, signals, strict=True):
            if not question.difficult:
                places = calibration.choose(found)[0], int(found[PAPER_RULE].argmax())
                rows.append([benchmark_score(case.proposal.candidates[place].text, question) for place in places])
        return np.array(rows)


def _not_decontextualised(home: Home, recipe: Recipe, data: Path) -> Recipe:
    """Only the articles are kept, since retrieval must run again for every question."""
    config = structs.replace(recipe.config, knowledge=KnowledgeSettings(decontextualise=False))
    indexed = index_knowledge(home, structs.replace(recipe, config=config), data)
    articles = {
        source: index for source, index in indexed.snapshot.items() if source in ("wikipedia", DOCUMENTS, *OF_ITEMS)
    }
    return structs.replace(indexed, snapshot=articles) if articles else recipe


def _name(sources: Sequence[str]) -> str:
    text = " + ".join(NAMES[source] for source in sources) or "no knowledge"
    return text[0].upper() + text[1:]
