"""Scores a catalogue's passages against a question, by meaning and by words."""

from collections.abc import Sequence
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


def build_passage_index(folder: Path, passages: Sequence[Passage], vectors: Sequence[Array]) -> None:
    (folder / PASSAGES).write_bytes(pack(passages))
    if passages:
        np.save(folder / VECTORS, np.concatenate(vectors))
        # With a word that all have, as an index of no words cannot be built.
        (words := bm25s.BM25()).index(
            [[*one, "-"] for one in terms([one.text for one in passages])], show_progress=False
        )
        words.save(folder / WORDS, show_progress=False)


class PassageIndex:
    def __init__(self, folder: Path, listing: Listing, encoder: SentenceEncoder) -> None:
        self.passages = unpack((folder / PASSAGES).read_bytes(), list[Passage])
        self._listing, self._encoder = listing, encoder
        self._starts = np.cumsum([0, *(document.passages for document in listing.documents)])
        if self.passages:
            self._vectors = np.load(folder / VECTORS).astype(np.float32)
            self._words = bm25s.BM25.load(folder / WORDS, mmap=True, show_progress=False)

    def rows_of(self, documents: Sequence[int]) -> Array:
        return np.concatenate([np.arange(0), *(np.arange(*self._starts[place : place + 2]) for place in documents)])

    def document_of(self, row: int) -> int:
        return int(np.searchsorted(self._starts, row, "right")) - 1

    def relevance(self, question: str) -> Relevance:
        if not self.passages:
            return Relevance(np.zeros(0), np.zeros(0))
        (embedding,), known = self._encoder.embed([question]), self._words.get_tokens_ids(terms([question])[0])
        return Relevance(self._vectors @ embedding.sentence.astype(np.float32), self._words.get_scores_from_ids(known))

    def best_of_items(self, scores: Array) -> Array:
        """The highest of each item's passages' scores, or 0."""
        best = np.maximum.reduceat(scores, self._starts[:-1]).tolist() if self.passages else []
        return np.array([max((best[place] for place in item.documents), default=0) for item in self._listing.items])
