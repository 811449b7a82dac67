from typing import Annotated

from msgspec import Meta

from mavex.api.limits import MAX_CANDIDATES
from mavex.core.settings import Count, Settings

GeneratorName = Annotated[str, Meta(pattern=r"^(blip|smolvlm|tuned|vlm|endpoint|[\w.]+:\w+)$")]


class CandidateSettings(Settings, frozen=True):
    """The `backbone` is the first generator, and also gives the validator its features. `extra_generators` join it."""

    backbone: GeneratorName = "blip"
    extra_generators: tuple[GeneratorName, ...] = ("smolvlm",)
    count: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES)] = 5
    beams: Count = 8
    max_tokens: Count = 10


class TuningSettings(Settings, frozen=True):
    """For the generator `tuned`."""

    folds: Annotated[int, Meta(ge=2)] = 3
    epochs: Count = 2
    batch_size: Count = 32
    learning_rate: Annotated[float, Meta(gt=0)] = 2e-3
