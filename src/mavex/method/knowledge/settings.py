from typing import Annotated

from msgspec import Meta

from mavex.core.settings import Settings


class KnowledgeSettings(Settings, frozen=True):
    decontextualise: bool = True
    """Whether an article's sentences are rewritten to name their subject."""
    linked_articles: Annotated[int, Meta(ge=0)] = 30_000
    """With Wikipedia and no catalogue, how many articles a photo may be linked to. The longest are taken."""
