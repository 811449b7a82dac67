"""S3: matches the pool's sentences to queries by their word vectors."""

import re
from collections.abc import Sequence

import numpy as np
from spacy.vocab import Vocab

from mavex.core.records import Array

_WORD = re.compile(r"\w+")


class WordVectors:
    def __init__(self, vocabulary: Vocab) -> None:
        self._rows, self._keys = vocabulary.vectors.key2row, vocabulary.strings
        table = np.asarray(vocabulary.vectors.data)
        units = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
        self._table = np.vstack([units, np.zeros_like(units[:1])])  # the last row is for unknown words

    def mean(self, text: str) -> Array:
        vector: Array = self._look_up(_words(text)).mean(axis=0)
        return vector

    def mean_recall(self, queries: Sequence[str], sentences: Sequence[str]) -> Array:
        """[query, sentence]: the mean, over the query's words, of the cosine to the sentence's most similar word."""
        if not queries or not sentences:
            return np.zeros((len(queries), len(sentences)))
        places: dict[str, int] = {}
        asked, said = (
            [[places.setdefault(word, len(places)) for word in _words(text)] for text in texts]
            for texts in (queries, sentences)
        )
        vectors, asked_words = self._look_up(list(places)), np.concatenate(asked)
        similarity = vectors[asked_words] @ vectors.T
        similarity[np.arange(len(asked_words)), asked_words] = 1  # a word without a vector still matches itself
        best = np.maximum.reduceat(similarity[:, np.concatenate(said)], _starts(said), axis=1)
        recall: Array = np.add.reduceat(best, _starts(asked)) / np.array([[len(words)] for words in asked])
        return recall

    def _look_up(self, words: Sequence[str]) -> Array:
        return self._table[[self._rows.get(self._keys[word], -1) for word in words]]


def match(recall: Array, threshold: float) -> Array:
    """Which sentences match each query, [query, sentence]. A sentence that matches one query only is dropped."""
    matched = recall > threshold
    kept: Array = matched & (matched.sum(axis=0) > 1)
    return kept


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower()) or [text]


def _starts(groups: Sequence[Sequence[int]]) -> Array:
    return np.cumsum([0, *map(len, groups[:-1])])
