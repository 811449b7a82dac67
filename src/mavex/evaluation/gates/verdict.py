"""A gate's verdict, as it is stored. None is ever replaced; the latest counts."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from mavex.release.deployment import Identity
from mavex.storage.home import Home
from mavex.storage.versioned import read_record

FORMAT = 1
type Gate = Literal["quality", "serving"]
type Result = Literal["pass", "inconclusive", "refuse"]
GATES: tuple[Gate, ...] = ("quality", "serving")
RESULTS: tuple[Result, ...] = ("pass", "inconclusive", "refuse")


class Check(Struct, frozen=True):
    name: str
    result: Result
    detail: str


class Verdict(Struct, frozen=True):
    """`data` is a digest of the questions that the gate was given. A gate that could not run has `ran` false."""

    format: int
    gate: Gate
    result: Result
    challenger: Identity
    baseline: Identity | None
    data: str
    thresholds: dict[str, float]
    reasons: list[Check]
    ran: bool
    at: datetime

    def lines(self) -> Iterator[str]:
        against = f" against release {self.baseline.version}" if self.baseline else ""
        yield f"{self.gate.capitalize()} gate{against}: {self.result}"
        yield from (f"  {check.result:<12}  {check.name}: {check.detail}" for check in self.reasons)


def worst(checks: Sequence[Check]) -> Result:
    return max((check.result for check in checks), key=RESULTS.index)


def write_verdict(home: Home, verdict: Verdict) -> None:
    name = f"{verdict.at:%Y%m%d-%H%M%S-%f}-{verdict.gate}.json"
    home.store.write(home.records / "verdicts" / verdict.challenger.digest / name, msgspec.json.encode(verdict))


def read_verdicts(home: Home, release: Identity) -> list[Verdict]:
    """Oldest first."""
    paths = home.store.files(home.records / "verdicts" / release.digest)
    return [verdict for path in paths if (verdict := read_record(home, path, Verdict, FORMAT))]


def standing_verdicts(home: Home, release: Identity, baseline: Identity | None) -> dict[Gate, Verdict]:
    """A quality verdict stands only against the baseline that it names."""
    verdicts = read_verdicts(home, release)
    return {one.gate: one for one in verdicts if one.gate == "serving" or one.baseline == baseline}
