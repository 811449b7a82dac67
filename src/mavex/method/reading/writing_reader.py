"""T5 as the reader that writes."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from tokenizers import Encoding

from mavex.core.records import Array
from mavex.method.candidates.tree import HIDDEN, AnswerTree, Tokens
from mavex.method.catalogue.networks import WRITER
from mavex.method.reading.mentions import find_mentions, whole_value
from mavex.models.engine import Engine
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer

DECLINED = "unanswerable"
# These follow the wording of Flan's training tasks.
OPEN = f'Please answer a question about this article. If the question is unanswerable, say "{DECLINED}". {{}}'
YES_OR_NO = "Based on this article, answer yes or no. {}"
BEAMS, MAX_TOKENS, MARGIN = 4, 24, 3.0
# A step takes about as long as a dozen more tokens in it do.
GUESSED_TOKENS = 4
MAX_PASSAGE_TOKENS, MAX_READ_TOKENS = 200, 700


class WritingReader:
    def __init__(self, engine: Engine, models: Models) -> None:
        folder = models.folder(WRITER[0].role)
        config = json.loads((folder / "config.json").read_bytes())
        self._start, self._end = config["decoder_start_token_id"], config["eos_token_id"]
        self._nothing = np.zeros((2 * config["num_decoder_layers"], config["num_heads"], 0, config["d_kv"]), np.float32)
        self._tokenizer = load_tokenizer(folder, MAX_PASSAGE_TOKENS)
        self._encode, self._decode = (engine.load(network, folder) for network in WRITER)
        self._stride = engine.stride

    def read(self, question: str, passages: Sequence[str], *, yes_or_no: bool = False) -> None:
        """Encodes as many passages as fit. `write` and `score` then go on from them."""
        self._passages, self._written = list(passages), dict[str, list[Tokens]]()
        self._encodings: list[Encoding] = self._tokenizer.encode_batch(self._passages, add_special_tokens=False)
        fitting = np.searchsorted(np.cumsum(list(map(len, self._encodings))), MAX_READ_TOKENS, "right")
        asked = self._spell((YES_OR_NO if yes_or_no else OPEN).format(question))
        tokens = np.array([*(token for one in self._encodings[:fitting] for token in one.ids), *asked, self._end])
        (states,) = self._encode(tokens, np.arange(len(tokens)))
        seen: list[int] = []

        def step(tokens: Array, positions: Array, mask: Array, past: Array, wanted: Array) -> tuple[Array, ...]:
            seen.extend(positions)
            logits, added = self._decode(tokens, positions, mask, past, wanted, np.array(seen), states)
            # The network has more rows than the tokenizer has tokens.
            return np.where(np.arange(logits.shape[1]) < self._tokenizer.get_vocab_size(), logits, HIDDEN), added

        self._tree = AnswerTree(step, [self._start], self._nothing, lambda _: [self._end], self._stride)

    def write(self, expected: Sequence[str]) -> list[str]:
        """Its likeliest answers, if it may not decline. It is quicker if they are among the `expected` ones."""
        likely = [self._spell(text) for text in (DECLINED, *expected)]
        for tokens in self._tree.search(BEAMS, MAX_TOKENS, likely, MARGIN, likely[0][:2], self._continuations):
            self._written.setdefault(self._as_in_passages(tokens), []).append(tokens)
        return [text for text in self._written if text and not text.lower().startswith(DECLINED[:5])]

    def score(self, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        """Each answer's log-likelihood, over all its spellings."""
        return self._tree.score(answers, self._spell, self._written)

    def _continuations(self, path: Tokens) -> list[Tokens]:
        """An answer is mostly copied, so it probably goes on as the first passage that has it does."""
        return [tuple(ids[at : at + len(path) + GUESSED_TOKENS]) for _, ids, at in islice(self._copies(path), 1)]

    def _copies(self, tokens: Tokens) -> Iterator[tuple[int, Tokens, int]]:
        """Each passage that has these tokens: its place, its tokens, and where they start."""
        for place, ids in enumerate(tuple(one.ids) for one in self._encodings):
            yield from ((place, ids, at) for at in range(len(ids)) if ids[at : at + len(tokens)] == tokens)

    def _spell(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _as_in_passages(self, tokens: Tokens) -> str:
        """T5 has no token for signs such as ½ and Ω, so the answer is taken from the passage that has its tokens."""
        written = self._tokenizer.decode(tokens).strip()
        spans = [tuple(mention) for mention in find_mentions(written, self._passages)]
        copied = [
            (place, self._encodings[place].offsets[at][0], self._encodings[place].offsets[at + len(tokens) - 1][1])
            for place, _, at in self._copies(tokens)
        ]
        # A copy that ends where a word does is the likelier source: "5" is not the start of "50".
        lossless = self._spell(written) == tokens
        for place, start, end in (spans + copied if lossless else copied + spans)[:1]:
            return self._passages[place][slice(*whole_value(self._passages[place], start, end))]
        return written.rstrip(".")
