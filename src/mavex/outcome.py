"""What a pipeline run ends with."""

from msgspec import Struct

from mavex.report import Report


class Outcome(Struct, frozen=True):
    """`proposed` and `retrieved` count the questions whose work the feature store did not have."""

    release: str
    alias: str | None
    proposed: int
    retrieved: int
    report: Report
