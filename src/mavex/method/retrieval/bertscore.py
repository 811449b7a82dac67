"""BERTScore (Zhang et al., 2020) from stored token vectors, with one matrix product for all pairs."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mavex.core.records import Array
from mavex.models.engine import Engine, Network
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad

MINILM = Network("minilm", "MiniLm", "float32")
MAX_TOKENS = 256
BATCH = 8


class Embedding(Struct, frozen=True):
    """Unit vectors in float16: `tokens` [token, 384], start and end tokens included, and the `sentence` [384]."""

    tokens: Array
    sentence: Array


class SentenceEncoder:
    def __init__(self, engine: Engine, models: Models, network: Network = MINILM) -> None:
        self._tokenizer = load_tokenizer(models.folder("minilm"), MAX_TOKENS)
        self._run = engine.load(network, models.folder("minilm"))
        self._batch = BATCH * engine.batch

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        order = sorted(range(len(rows)), key=lambda place: len(rows[place]))  # like lengths need little padding
        embeddings = {}
        for start in range(0, len(order), self._batch):
            places = order[start : start + self._batch]
            tokens, sentences = self._run(pad([rows[place] for place in places], 0))
            for place, vectors, sentence in zip(places, tokens, sentences, strict=True):
                embeddings[place] = Embedding(
                    vectors[: len(rows[place])].astype(np.float16), sentence.astype(np.float16)
                )
        return [embeddings[place] for place in range(len(rows))]


def bertscore(sentences: Sequence[Embedding], statements: Sequence[Embedding]) -> Array:
    """F1 of every pair, [sentence, statement], without idf weights or rescaling."""
    if not sentences:
        return np.zeros((0, len(statements)), np.float32)
    left, right = (np.concatenate([one.tokens for one in side], dtype=np.float32) for side in (sentences, statements))
    left_ends, right_ends = (np.cumsum([len(one.tokens) for one in side]) for side in (sentences, statements))
    similarity = left @ right.T
    precision = _mean_of_best(similarity, left_ends, right_ends)
    recall = _mean_of_best(similarity.T, right_ends, left_ends).T
    total = precision + recall
    scores: Array = np.divide(2 * precision * recall, total, out=np.zeros_like(total), where=total != 0)
    return scores


def _mean_of_best(similarity: Array, row_ends: Array, column_ends: Array) -> Array:
    """For each text of the rows, the mean of its tokens' best matches in each text of the columns.

    As in the reference, start and end tokens can be matched but are not averaged.
    """
    row_starts, column_starts = (np.concatenate([[0], ends[:-1]]) for ends in (row_ends, column_ends))
    best = np.maximum.reduceat(similarity, column_starts, axis=1)
    best[row_starts] = best[row_ends - 1] = 0
    means: Array = np.add.reduceat(best, row_starts) / np.maximum(row_ends - row_starts - 2, 1)[:, None]
    return means
