"""Scores a catalogue's passages against a question, by meaning and by words."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import bm25s
import numpy as np
import Stemmer

from mavex.core.codec import pack, unpack
from mavex.core.records import Array
from mavex.method.catalogue.listing import Listing
from mavex.method.catalogue.passages import Passage
from mavex.method.retrieval.bertscore import SentenceEncoder

PASSAGES, VECTORS, WORDS = "passages.msgpack", "vectors.npy", "words"
WORDS_WEIGHT = 0.5


class Relevance(NamedTuple):
    """Each passage's cosine with the question, and its BM25 score."""

    meaning: Array
    words: Array

    def of(self, rows: Array) -> Array:
        """Both as one score, on the scale of these rows."""
        meaning, words = ((one[rows] - one[rows].mean()) / (one[rows].std() + 1e-6) for one in self)
        combined: Array = meaning + WORDS_WEIGHT * words
        return combined


def terms(texts: Sequence[str]) -> list[list[str]]:
    stemmer = Stemmer.Stemmer("english")
    found: list[list[str]] = bm25s.tokenize(
        list(texts), token_pattern=r"\w+", stemmer=stemmer, return_ids=False, show_progress=False
    )
    return found


def build_passage_index(
    folder: Path, passages: Sequence[Passage], vectors: Sequence[Array], words: Sequence[str]
) -> None:
    """`words` are each passage's `terms`, with spaces between them."""
    (folder / PASSAGES).write_bytes(pack(passages))
    if passages:
        np.save(folder / VECTORS, np.concatenate(vectors))
        # With a word that all have, as an index of no words cannot be built.
        (index := bm25s.BM25()).index([[*one.split(), "-"] for one in words], show_progress=False)
        index.save(folder / WORDS, show_progress=False)


def read_passages(folder: Path) -> list[Passage]:
    """In the order of the listing's documents."""
    return unpack((folder / PASSAGES).read_bytes(), list[Passage])


class PassageIndex:
    def __init__(self, folder: Path, listing: Listing, encoder: SentenceEncoder) -> None:
        self.passages = read_passages(folder)
        self._encoder, self.relevance = encoder, lru_cache(16)(self._relevance)  # recognition asks, and then reading
        self._documents = np.array([place for item in listing.items for place in item.documents], int)
        self._owners = np.repeat(np.arange(len(listing.items)), [len(item.documents) for item in listing.items])
        self._items = len(listing.items)
        self._starts = np.cumsum([0, *(document.passages for document in listing.documents)])
        if self.passages:
            self._vectors = np.load(folder / VECTORS).astype(np.float32)
            self._words = bm25s.BM25.load(folder / WORDS, mmap=True, show_progress=False)

    def rows_of(self, documents: Sequence[int]) -> Array:
        return np.concatenate([np.arange(0), *(np.arange(*self._starts[place : place + 2]) for place in documents)])

    def documents_of(self, rows: Array) -> Array:
        return np.searchsorted(self._starts, rows, "right") - 1

    def _relevance(self, question: str) -> Relevance:
        if not self.passages:
            return Relevance(np.zeros(0), np.zeros(0))
        (embedding,), known = self._encoder.embed([question]), self._words.get_tokens_ids(terms([question])[0])
        return Relevance(self._vectors @ embedding.sentence.astype(np.float32), self._words.get_scores_from_ids(known))

    def best_of_items(self, scores: Array) -> Array:
        """The highest of each item's passages' scores, or 0."""
        best = np.zeros(self._items)
        if self.passages:
            np.maximum.at(best, self._owners, np.maximum.reduceat(scores, self._starts[:-1])[self._documents])
        return best
