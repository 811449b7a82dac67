"""The reader that writes its answers. It compares the passages, says yes or no, and gives any answer a likelihood."""

import json
from collections.abc import Sequence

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
BEAMS, MAX_TOKENS, MARGIN = 4, 24, 3.5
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
        for tokens in self._tree.search(BEAMS, MAX_TOKENS, likely, MARGIN, banned=likely[0][:2]):
            self._written.setdefault(self._as_in_passages(tokens), []).append(tokens)
        return [text for text in self._written if text and not text.lower().startswith(DECLINED[:5])]

    def score(self, answers: Sequence[Sequence[str]]) -> Array:
        """Each answer's log-likelihood, over all its spellings."""
        ways = [
            dict.fromkeys(way for text in texts for way in (self._spell(text), *self._written.get(text, ())))
            for texts in answers
        ]
        scores = iter(self._tree.log_likelihoods([way for spellings in ways for way in spellings]))
        return np.array([np.logaddexp.reduce([next(scores) for _ in spellings]) for spellings in ways])

    def _spell(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _as_in_passages(self, tokens: Tokens) -> str:
        """T5 has no token for signs such as ½ and Ω, so the answer is taken from the passage that has its tokens."""
        written = self._tokenizer.decode(tokens).strip()
        spans = [tuple(mention) for mention in find_mentions(written, self._passages)]
        copied = [
            (place, one.offsets[start][0], one.offsets[start + len(tokens) - 1][1])
            for place, one in enumerate(self._encodings)
            for ids in [tuple(one.ids)]
            for start in range(len(ids))
            if ids[start : start + len(tokens)] == tokens
        ]
        # A copy that ends where a word does is the likelier source: "5" is not the start of "50".
        lossless = self._spell(written) == tokens
        for place, start, end in (spans + copied if lossless else copied + spans)[:1]:
            return self._passages[place][slice(*whole_value(self._passages[place], start, end))]
        return written.rstrip(".")
