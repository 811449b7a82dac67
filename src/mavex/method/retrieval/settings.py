from mavex.core.settings import Count, Settings, Share


class RetrievalSettings(Settings, frozen=True):
    phrases: Count = 4
    """Noun phrases kept from a question, the target included."""
    queries_per_phrase: Count = 3
    link_threshold: Share = 0.05
    regions_per_phrase: Count = 3
    images_per_answer: Count = 5
    search_depth: Count = 20
    """Sentences fetched from each text source for a query that names a thing."""
    narrow_search_depth: Count = 4
    """The same for a query that joins two things, such as "red bus": these seldom recur and have few good hits."""
    sentences_per_article: Count = 15
    recall_threshold: Share = 0.6
    sentences_per_query: Count = 4
