from mavex.core.settings import Count, Settings


class ReadingSettings(Settings, frozen=True):
    ranked: Count = 16
    """Passages that the ranker scores."""
    passages: Count = 5
    """Passages that the readers read."""
