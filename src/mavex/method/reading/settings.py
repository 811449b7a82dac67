from typing import Annotated

from msgspec import Meta

from mavex.core.settings import Count, Settings


class ReadingSettings(Settings, frozen=True):
    ranked: Count = 16
    """Passages that the ranker scores."""
    passages: Count = 5
    """Passages that the readers read."""
    margin: Annotated[float, Meta(gt=0)] = 8.0
    """One whose logit from the ranker is further than this below the best one's is not read."""
