"""What the generators and the validator say about a question's candidates."""

from dataclasses import dataclass

from mavex.records import Array

# Below this a generator is only saying "no", and one such score must not outweigh all else.
LOWEST_LOG_LIKELIHOOD = -20.0


@dataclass(frozen=True)
class Signals:
    log_likelihoods: Array  # [answer, generator]
    p: Array  # [answer]
    j: Array  # [answer, knowledge]
    cues: Array  # [answer, cue]
