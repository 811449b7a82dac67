from mavex.core.settings import Settings


class KnowledgeSettings(Settings, frozen=True):
    decontextualise: bool = True
    """Whether an article's sentences are rewritten to name their subject."""
