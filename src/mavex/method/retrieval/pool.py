"""S2: the pool of sentences for a question."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mavex.core.records import Array


def select_pool(references: Sequence[str], scores: Array, per_article: int) -> list[int]:
    """The rows of `scores` [sentence, statement] that are among their article's best for some statement."""
    articles: dict[str, list[int]] = defaultdict(list)
    for row, reference in enumerate(references):
        articles[reference].append(row)
    kept: list[int] = []
    for rows in articles.values():
        if len(rows) <= per_article:
            kept += rows
        else:
            kept += [rows[place] for place in np.unique(np.argsort(-scores[rows], axis=0, kind="stable")[:per_article])]
    return sorted(kept)
