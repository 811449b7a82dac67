"""What training takes, and what it records."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from mavex.core.records import Array, Case


@dataclass(frozen=True)
class Examples:
    """`labels` holds, for each case, its candidates' soft scores."""

    cases: Sequence[Case]
    labels: Sequence[Array]


class Epoch(msgspec.Struct, frozen=True):
    training_loss: float
    calibration_loss: float
