"""What a pipeline run ends with."""

from collections.abc import Iterator

from msgspec import Struct

from mavex.evaluation.drift import Drift
from mavex.evaluation.gates.verdict import Verdict
from mavex.evaluation.reading_report import ReadingReport
from mavex.evaluation.report import Report


class Outcome(Struct, frozen=True):
    """`read`, `proposed` and `retrieved` count the questions whose work the feature store did not have.

    A run with nothing `new` repeats the release, report and verdicts of the run that had the same inputs.
    """

    release: str
    alias: str | None
    proposed: int
    retrieved: int
    report: Report | None
    new: bool
    decision: str
    verdicts: list[Verdict]
    drift: list[Drift]
    reading: ReadingReport | None = None
    read: int = 0

    def lines(self) -> Iterator[str]:
        if self.new:
            read = f", reading for {self.read}" * bool(self.reading)
            yield f"New work: candidates for {self.proposed} questions, retrieval for {self.retrieved}{read}."
            yield from (line for verdict in self.verdicts for line in verdict.lines())
        yield from (line for drift in self.drift for line in drift.lines())
        yield self.decision
