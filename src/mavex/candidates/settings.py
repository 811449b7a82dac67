from typing import Annotated, Literal

from msgspec import Meta

from mavex.limits import MAX_CANDIDATES
from mavex.settings import Count, Settings


class CandidateSettings(Settings, frozen=True):
    """BLIP always takes part, because it is also the backbone; `extra_generators` join it."""

    extra_generators: tuple[Literal["smolvlm"], ...] = ("smolvlm",)
    count: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES)] = 5
    beams: Count = 8
    max_tokens: Count = 10
