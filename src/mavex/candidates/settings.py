from typing import Annotated, Literal

from msgspec import Meta

from mavex.limits import MAX_CANDIDATES
from mavex.settings import Count, Settings


class CandidateSettings(Settings, frozen=True):
    """BLIP always takes part, because it is also the backbone; `extra_generators` join it."""

    extra_generators: tuple[Literal["smolvlm", "tuned"], ...] = ("smolvlm",)
    count: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES)] = 5
    beams: Count = 8
    max_tokens: Count = 10


class TuningSettings(Settings, frozen=True):
    """For the generator `tuned`."""

    folds: Annotated[int, Meta(ge=2)] = 3
    epochs: Count = 2
    batch_size: Count = 32
    learning_rate: Annotated[float, Meta(gt=0)] = 2e-3
