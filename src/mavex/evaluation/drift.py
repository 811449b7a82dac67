"""How far new questions have moved from those that a release was trained on. Drift informs, and decides nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from mavex.api.answers import DOUBTS
from mavex.core.records import Array
from mavex.evaluation.observations import Observation
from mavex.storage.home import Home

FORMAT = 1
CATEGORIES, OTHER = 20, "(other)"
PERMUTATIONS = 2000
# A shift counts if chance gives one in any mix this rarely, and it is also this large.
CHANCE, DISTANCE = 0.01, 0.1

MIXES: dict[str, Callable[[Observation], str]] = {
    "questions": lambda one: one.question,
    "answers": lambda one: one.answer.lower(),
    "labels": lambda one: one.label.lower(),
    "empty retrievals": lambda one: " and ".join(one.empty) or "none",
    "confidence": lambda one: f"from {min(int(one.confidence * 5), 4) / 5:.1f}",
}


class Profile(Struct, frozen=True):
    """A release's data: digests of its training photos and of all questions that it saw, and a sample of those."""

    format: int
    training_photos: frozenset[str]
    questions: frozenset[str]
    sample: list[Observation]


class Shift(Struct, frozen=True):
    """`distance` is the share of questions that moved. `largest` is the category that changed most, with its shares."""

    mix: str
    distance: float
    chance: float
    drifted: bool
    largest: str
    before: float
    after: float


class Drift(Struct, frozen=True):
    """`of` is "new questions" or "logged requests", as the champion `release` answered them.

    `doubts` has the share of them with each doubt.
    """

    of: str
    release: str
    count: int
    shifts: list[Shift]
    doubts: dict[str, float] = {}

    def lines(self) -> Iterator[str]:
        drifted = [shift for shift in self.shifts if shift.drifted]
        found = ":" if drifted else ": none" if self.shifts else ": it has no labelled questions to compare with"
        yield f"Drift of {self.count} {self.of} from release {self.release}'s data{found}"
        if any(self.doubts.values()):
            unknown, unstated = self.doubts["unknown_item"], self.doubts["not_in_documents"]
            yield f"  {unknown:.0%} were about an unknown item, and the documents did not answer {unstated:.0%}"
        for shift in drifted:
            largest = f"{shift.largest!r} went from {shift.before:.0%} to {shift.after:.0%}"
            yield f"  {shift.mix}: {shift.distance:.0%} moved; {largest}"


def profile_path(home: Home, digest: str) -> Path:
    return home.records / "profiles" / f"{digest}.json"


def doubt_shares(sample: Sequence[Observation]) -> dict[str, float]:
    return {doubt: round(sum(one.doubt == doubt for one in sample) / len(sample), 4) for doubt in DOUBTS}


def measure_shifts(before: Sequence[Observation], after: Sequence[Observation]) -> list[Shift]:
    counted = {mix: [Counter(filter(None, map(read, side))) for side in (before, after)] for mix, read in MIXES.items()}
    return [_shift(mix, *counts) for mix, counts in counted.items() if all(counts)]


def _shift(mix: str, before: Counter[str], after: Counter[str]) -> Shift:
    """Total variation distance, with a permutation test."""
    names = [name for name, _ in (before + after).most_common(CATEGORIES)]
    old, new = (
        np.array([*(side[name] for name in names), side.total() - sum(side[name] for name in names)])
        for side in (before, after)
    )

    def changes(drawn: Array) -> Array:
        moved: Array = np.abs(drawn / after.total() - (old + new - drawn) / before.total())
        return moved

    shuffled = np.random.default_rng(0).multivariate_hypergeometric(old + new, after.total(), PERMUTATIONS)
    distance, largest = changes(new).sum() / 2, changes(new).argmax()
    chance = (1 + np.sum(changes(shuffled).sum(1) / 2 >= distance - 1e-9)) / (1 + PERMUTATIONS)
    return Shift(
        mix,
        round(float(distance), 4),
        round(float(chance), 4),
        bool(chance < CHANCE / len(MIXES) and distance >= DISTANCE),
        [*names, OTHER][largest],
        round(float(old[largest] / before.total()), 4),
        round(float(new[largest] / after.total()), 4),
    )
