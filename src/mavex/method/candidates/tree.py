"""Beam search and rescoring over one tree of answer tokens.

Every beam and every rescored answer is a path in the tree. A node is decoded once and attends to the prompt and its
ancestors, so all paths share the prompt's key-value cache and nothing is copied or reordered between steps.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mavex.core.probability import log_softmax
from mavex.core.records import Array

type Tokens = tuple[int, ...]
# (tokens [new], positions [new], mask [new, past + new], past [2 * layer, head, past, width], wanted rows)
# to (logits [wanted, vocabulary], keys and values [2 * layer, head, new, width]).
type Decoder = Callable[[Array, Array, Array, Array, Array], tuple[Array, ...]]
HIDDEN = np.float32(-1e9)


def causal_mask(new: int, past: int = 0) -> Array:
    return np.triu(np.full((new, past + new), HIDDEN), past + 1)


def _highest(scores: Array, count: int) -> Array:
    """Their places. In bfloat16 ties are common, and each NumPy's `argpartition` settles them in a way of its own."""
    near = np.flatnonzero(scores >= np.partition(scores, -min(count, scores.size))[-count:].min())
    return near[np.argsort(-scores[near], kind="stable")[:count]]


class AnswerTree:
    def __init__(
        self, decode: Decoder, prompt: Sequence[int], past: Array, endings: Callable[[Tokens], list[int]], stride: int
    ) -> None:
        """`endings` gives the tokens that would end the answer after a path. Steps are padded to the `stride`."""
        self._decode = decode
        self._stride = stride
        self._endings = endings
        self._prompt, self._past = prompt, past
        self._prompt_length = past.shape[2] + len(prompt)
        self._next: dict[Tokens, Array] = {}
        self._slots: dict[Tokens, int] = {}

    def search(
        self,
        beams: int,
        max_tokens: int,
        expected: Sequence[Tokens] = (),
        margin: float = np.inf,
        banned: Tokens = (),
        guess: Callable[[Tokens], Sequence[Tokens]] = lambda _: (),
    ) -> list[Tokens]:
        """The likeliest finished answers that beam search finds, best first, without their endings.

        `expected` answers change no result. They are decoded with the prompt, which saves the steps that need them.
        In the same way, a path is decoded with the longer ones that `guess` gives for it.
        A path is given up once its log-likelihood is `margin` below the best path's. None starts with `banned`.
        """
        self._grow(expected)
        live: dict[Tokens, float] = {(): 0.0}
        finished: dict[Tokens, float] = {}
        for length in range(max_tokens + 1):
            paths = list(live)
            if new := [path for path in paths if path not in self._next]:
                self._grow([*new, *(longer for path in new for longer in guess(path))])
            scores = np.stack([self._next[path] + live[path] for path in paths])
            for path, following in zip(paths, scores, strict=True):
                if banned and path == banned[:-1]:
                    following[banned[-1]] = -np.inf
                elif length:
                    finished[path] = live[path] + self._end_score(path)
                following[self._endings(path)] = -np.inf
            # A path only loses likelihood as it grows, so one below the worst answer kept can never replace it.
            floor = sorted(finished.values())[-beams] if len(finished) >= beams else -np.inf
            floor = max(floor, max([scores.max(), *finished.values()]) - margin)
            best = _highest(scores.ravel(), beams)
            live = {
                (*paths[row], token): float(scores[row, token])
                for row, token in (divmod(int(place), scores.shape[1]) for place in np.sort(best))
                if scores[row, token] > floor
            }
            if not live:
                break
        return sorted(finished, key=finished.__getitem__, reverse=True)[:beams]

    def score(
        self, answers: Sequence[Sequence[str]], spell: Callable[[str], Tokens], written: Mapping[str, Sequence[Tokens]]
    ) -> list[float]:
        """An answer's likelihood is the sum over the distinct tokens that spell it, or that were `written` for it."""
        ways = [
            dict.fromkeys(way for text in texts for way in (spell(text), *written.get(text, ()))) for texts in answers
        ]
        scores = iter(self.log_likelihoods([way for some in ways for way in some]))
        return [float(np.logaddexp.reduce([next(scores) for _ in some])) for some in ways]

    def log_likelihoods(self, answers: Sequence[Tokens]) -> list[float]:
        """Of each answer followed by an ending. All new nodes are decoded in one pass."""
        self._grow(answers)
        return [
            sum(float(self._next[answer[:place]][token]) for place, token in enumerate(answer))
            + self._end_score(answer)
            for answer in answers
        ]

    def _end_score(self, path: Tokens) -> float:
        return float(np.logaddexp.reduce(self._next[path][self._endings(path)]))

    def _grow(self, paths: Sequence[Tokens]) -> None:
        """Decode, in one step, whatever is still missing of the prompt, the paths and their ancestors."""
        nodes = dict.fromkeys(path[:length] for path in paths for length in range(1, len(path) + 1))
        new = [node for node in nodes if node not in self._next]
        lead = () if self._next else self._prompt
        if not (lead or new):
            return
        start, count = self._past.shape[2], len(lead) + len(new)
        self._slots.update({node: start + row for row, node in enumerate(new, len(lead))})
        mask = causal_mask(count + -count % self._stride, start)  # no node attends to the padding
        mask[:, self._prompt_length :] = HIDDEN
        for row, node in enumerate(new, len(lead)):
            mask[row, [self._slots[node[:length]] for length in range(1, len(node) + 1)]] = 0
        tokens = [*lead, *(node[-1] for node in new)]
        positions = [*range(start, start + len(lead)), *(self._prompt_length + len(node) - 1 for node in new)]
        scored = [(), *new] if lead else new
        wanted = range(count - len(scored), count)
        logits, added = self._decode(self._pad(tokens), self._pad(positions), mask, self._past, self._pad(wanted))
        self._past = np.concatenate([self._past, added], axis=2)
        self._next.update(zip(scored, log_softmax(logits[: len(scored)]), strict=True))

    def _pad(self, values: Sequence[int]) -> Array:
        return np.array([*values, *[values[-1]] * (-len(values) % self._stride)])
