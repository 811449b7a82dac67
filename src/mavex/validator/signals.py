"""What the generators and the validator say about a question's candidates."""

from dataclasses import dataclass

from mavex.records import Array


@dataclass(frozen=True)
class Signals:
    log_likelihoods: Array  # [answer, generator]
    p: Array  # [answer]
    j: Array  # [answer, knowledge]
