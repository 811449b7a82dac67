"""Beam search and rescoring over one tree of answer tokens.

Every beam and every rescored answer is a path in the tree. A node is decoded once and attends to the prompt and its
ancestors, so all paths share the prompt's key-value cache and nothing is copied or reordered between steps.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from mavex.probability import log_softmax
from mavex.records import Array

Tokens: TypeAlias = tuple[int, ...]
# (tokens [new], positions [new], mask [new, past + new], past [2 * layer, head, past, width], wanted rows)
# to (logits [wanted, vocabulary], keys and values [2 * layer, head, new, width]).
Decoder: TypeAlias = Callable[[Array, Array, Array, Array, Array], tuple[Array, ...]]
HIDDEN = np.float32(-1e9)


def causal_mask(new: int, past: int = 0) -> Array:
    return np.triu(np.full((new, past + new), HIDDEN), past + 1)


def read_prompt(decode: Decoder, tokens: Sequence[int], past: Array) -> tuple[Array, Array]:
    """The logits after `tokens` [1, vocabulary], and `past` with their keys and values added."""
    start, count = past.shape[2], len(tokens)
    positions = np.arange(start, start + count)
    logits, added = decode(np.array(tokens), positions, causal_mask(count, start), past, np.array([count - 1]))
    return logits, np.concatenate([past, added], axis=2)


class AnswerTree:
    def __init__(
        self, decode: Decoder, prompt: Sequence[int], past: Array, endings: Callable[[Tokens], list[int]]
    ) -> None:
        """`endings` gives the tokens that would end the answer after a path."""
        self._decode = decode
        self._endings = endings
        logits, self._past = read_prompt(decode, prompt, past)
        self._prompt_length = self._past.shape[2]
        self._next: dict[Tokens, Array] = {(): log_softmax(logits)[0]}
        self._slots: dict[Tokens, int] = {}

    def search(self, beams: int, max_tokens: int) -> list[Tokens]:
        """The likeliest finished answers that beam search finds, best first, without their endings."""
        live: dict[Tokens, float] = {(): 0.0}
        finished: dict[Tokens, float] = {}
        for length in range(max_tokens + 1):
            paths = list(live)
            self._grow(paths)
            scores = np.stack([self._next[path] + live[path] for path in paths])
            for path, following in zip(paths, scores, strict=True):
                if length:
                    finished[path] = live[path] + self._end_score(path)
                following[self._endings(path)] = -np.inf
            # A path only loses likelihood as it grows, so one below the worst answer kept can never replace it.
            floor = sorted(finished.values())[-beams] if len(finished) >= beams else -np.inf
            flat = scores.ravel()
            best = np.argpartition(flat, -min(beams, flat.size))[-beams:]
            live = {
                (*paths[row], token): float(scores[row, token])
                for row, token in (divmod(int(place), scores.shape[1]) for place in np.sort(best))
                if scores[row, token] > floor
            }
            if not live:
                break
        return sorted(finished, key=finished.__getitem__, reverse=True)[:beams]

    def log_likelihoods(self, answers: Sequence[Tokens]) -> list[float]:
        """Of each answer followed by an ending. All new nodes are decoded in one pass."""
        self._grow([answer[:length] for answer in answers for length in range(1, len(answer) + 1)])
        return [
            sum(float(self._next[answer[:place]][token]) for place, token in enumerate(answer))
            + self._end_score(answer)
            for answer in answers
        ]

    def _end_score(self, path: Tokens) -> float:
        return float(np.logaddexp.reduce(self._next[path][self._endings(path)]))

    def _grow(self, paths: Sequence[Tokens]) -> None:
        new = [path for path in dict.fromkeys(paths) if path not in self._next]
        if not new:
            return
        start = self._past.shape[2]
        self._slots.update({path: start + row for row, path in enumerate(new)})
        mask = np.full((len(new), start + len(new)), HIDDEN)
        mask[:, : self._prompt_length] = 0
        for row, path in enumerate(new):
            mask[row, [self._slots[path[:length]] for length in range(1, len(path) + 1)]] = 0
        tokens = np.array([path[-1] for path in new])
        positions = np.array([self._prompt_length + len(path) - 1 for path in new])
        logits, added = self._decode(tokens, positions, mask, self._past, np.arange(len(new)))
        self._past = np.concatenate([self._past, added], axis=2)
        self._next.update(zip(new, log_softmax(logits), strict=True))
