"""The paper's ablations and the swapped-evidence control: a recipe, trained again with one thing changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import numpy as np
from msgspec import structs

from mavex import progress
from mavex.candidates.proposer import generator_names
from mavex.digests import digest
from mavex.home import Home
from mavex.knowledge.settings import KnowledgeSettings
from mavex.metric import benchmark_score
from mavex.recent import Recent
from mavex.recipe import Recipe
from mavex.records import DOCUMENTS, SOLVED, SOURCES, Array, Case, Question, Split, in_split
from mavex.report import Ablation, Score
from mavex.steps.cases import at_local_precision, compute_cases
from mavex.steps.fit import FITTED, cue_weights, label, train_once
from mavex.steps.prepare import index_knowledge
from mavex.validator.answerer import load_validator, read_signals
from mavex.validator.consistency import paper_scores
from mavex.validator.controls import keep_sources, swap_sources
from mavex.validator.decision import Calibration, calibrate
from mavex.validator.dimensions import Dimensions
from mavex.validator.model import Validator
from mavex.validator.signals import Signals
from mavex.validator.training import Examples

Reader: TypeAlias = Callable[[Sequence[Case]], list[Signals]]
EVERY = (*SOURCES, SOLVED)
NAMES = {"wikipedia": "Wikipedia", "conceptnet": "ConceptNet", "images": "images", SOLVED: "solved examples"}
SEEDS = 3


@dataclass(frozen=True)
class Variant:
    """A system that reads only `sources`, those of them that are `swapped` being another question's."""

    recipe: Recipe
    sources: tuple[str, ...] = EVERY
    swapped: tuple[str, ...] = ()

    def trained_with(self, **changes: object) -> "Variant":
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
    subsets = [own for size in range(len(SOURCES) + 1) for own in combinations(SOURCES, size)]
    verbatim = replace(full, recipe=_not_decontextualised(home, full.recipe, data), sources=("wikipedia",))
    plan = [
        *(("Sources", _name(own), [replace(full, sources=own)]) for own in (*subsets, (SOLVED,), EVERY)),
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
        Ablation(table, name, *(Score.of(one) for rule in (0, 1) for one in (own[:, rule], (whole - own)[:, rule])))
        for table, name, own in [*rows, ("Sources", "The best source for each question (oracle)", oracle)]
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
        return self._score(calibration, cases, read(cases))

    def oracle_scores(self, variant: Variant) -> Array:
        """As in the paper, J comes from whichever source gives the question its best answer."""
        read, calibration, cases = self._fit([variant])
        signals, alone = read(cases), (read(keep_sources(cases, [source])) for source in SOURCES)
        mixed = ([replace(one, j=own.j) for one, own in zip(signals, source, strict=True)] for source in alone)
        best: Array = np.max([self._score(calibration, cases, own) for own in mixed], axis=0)
        return best

    def _fit(self, members: Sequence[Variant]) -> tuple[Reader, Calibration, Sequence[Case]]:
        """Also returns the cases to score."""
        splits, config = self._examples(members[0]), members[0].recipe.config
        training, held_out = (splits[split] for split in FITTED)
        validators = [self._validator(member, training, held_out) for member in members]
        generators = generator_names(config.candidates)

        def read(cases: Sequence[Case]) -> list[Signals]:
            each = zip(*(read_signals(validator, cases, generators) for validator in validators), strict=True)
            return [
                replace(own[0], p=np.mean([one.p for one in own], 0), j=np.mean([one.j for one in own], 0))
                for own in each
            ]

        cues = cue_weights(training, generators)
        return read, calibrate(read(held_out.cases), held_out.labels, cues, config.decision), splits[self._split].cases

    def _validator(self, variant: Variant, training: Examples, held_out: Examples) -> Validator:
        # The validator reads no solved example, so variants that differ only in those share one.
        changed = [source for source in SOURCES if source not in variant.sources or source in variant.swapped]
        control = [(source, source in variant.swapped) for source in changed]
        weights, _ = train_once(self._home, variant.recipe, self._all, lambda: (training, held_out), control)
        return load_validator(weights, Dimensions.of(training.cases[0]), variant.recipe.config.training)

    def _examples(self, variant: Variant) -> dict[Split, Examples]:
        def load() -> dict[Split, Examples]:
            asked = [question for own in self._questions.values() for question in own]
            cases = dict(zip(asked, compute_cases(self._home, variant.recipe, asked), strict=True))
            return {split: label(own, [cases[one] for one in own]) for split, own in self._questions.items()}

        splits = {}
        for split, stored in self._stored.get(digest(variant.recipe.snapshot), load).items():
            cases = keep_sources(stored.cases, variant.sources)
            if variant.swapped:
                cases = swap_sources(cases, [one.photo_digest for one in self._questions[split]], variant.swapped)
            splits[split] = Examples(cases, stored.labels)
        return splits

    def _score(self, calibration: Calibration, cases: Sequence[Case], signals: Sequence[Signals]) -> Array:
        rows = []
        for question, case, own in zip(self._questions[self._split], cases, signals, strict=True):
            if not question.difficult:
                places = calibration.choose(own)[0], int(paper_scores(own.p, own.j).argmax())
                rows.append([benchmark_score(case.proposal.candidates[place].text, question) for place in places])
        return np.array(rows)


def _not_decontextualised(home: Home, recipe: Recipe, data: Path) -> Recipe:
    """Only the articles are kept, since retrieval must run again for every question."""
    config = structs.replace(recipe.config, knowledge=KnowledgeSettings(decontextualise=False))
    indexed = index_knowledge(home, structs.replace(recipe, config=config), data)
    articles = {source: index for source, index in indexed.snapshot.items() if source in ("wikipedia", DOCUMENTS)}
    return structs.replace(indexed, snapshot=articles) if articles else recipe


def _name(sources: Sequence[str]) -> str:
    text = " + ".join(NAMES[source] for source in sources) or "no knowledge"
    return text[0].upper() + text[1:]
