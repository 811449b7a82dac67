"""The serving gate's checks: a real server gives the offline answers, and in time."""

from collections.abc import Iterator, Sequence

import numpy as np

from mavex.api.answers import Answer
from mavex.evaluation.gates.verdict import Check
from mavex.method.gate_settings import ServingSettings


def judge(
    offline: Sequence[Answer], served: Sequence[Answer], seconds: Sequence[float], settings: ServingSettings
) -> Iterator[Check]:
    pairs = list(zip(offline, served, strict=True))
    same = sum(one.answer == other.answer for one, other in pairs)
    gap = np.mean([abs(one.confidence - other.confidence) for one, other in pairs])
    slow = np.quantile(seconds, 0.95)
    for name, holds, detail in (
        ("answers", same / len(pairs) >= settings.agreement, f"{same} of {len(pairs)} equal the offline ones"),
        ("confidence", gap <= settings.confidence_gap, f"differs from offline by {gap:.3f} on average"),
        (
            "latency",
            slow <= settings.latency_seconds,
            f"95% within {slow:.2f} s, of {settings.latency_seconds:g} allowed",
        ),
    ):
        yield Check(name, "pass" if holds else "refuse", detail)
