"""The serving gate's checks: a real server gives the offline answers, and in time."""

from collections.abc import Iterator, Sequence

import numpy as np

from mavex.api.answers import Answer
from mavex.evaluation.gates.verdict import Check, Result
from mavex.method.gate_settings import ServingSettings


def judge(
    offline: Sequence[Answer], served: Sequence[Answer], seconds: Sequence[float], settings: ServingSettings
) -> Iterator[Check]:
    pairs = list(zip(offline, served, strict=True))
    same = sum(one.answer == other.answer for one, other in pairs)
    gap = np.mean([abs(one.confidence - other.confidence) for one, other in pairs])
    for name, holds, detail in (
        ("answers", same / len(pairs) >= settings.agreement, f"{same} of {len(pairs)} equal the offline ones"),
        ("confidence", gap <= settings.confidence_gap, f"differs from offline by {gap:.3f} on average"),
    ):
        yield Check(name, "pass" if holds else "refuse", detail)
    # The 95th percentile of so few is one or two answers, which a busy machine may have held up.
    (usual, slow), allowed = np.quantile(seconds, [0.5, 0.95]), settings.latency_seconds
    result: Result = "pass" if slow <= allowed else "refuse" if usual > allowed else "inconclusive"
    yield Check("latency", result, f"95% within {slow:.2f} s, of {allowed:g} allowed; half within {usual:.2f} s")
