"""Runs a network on a question paired with each of several passages."""

import json
from collections.abc import Sequence

from tokenizers import Encoding

from mavex.core.records import Array
from mavex.models.engine import Engine, Network
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad

MAX_TOKENS = 320
BATCH = 4


class PairRunner:
    def __init__(self, engine: Engine, models: Models, network: Network) -> None:
        folder = models.folder(network.role)
        self._tokenizer, self._run = load_tokenizer(folder, MAX_TOKENS), engine.load(network, folder)
        self._padding: int = json.loads((folder / "config.json").read_bytes())["pad_token_id"]
        self._batch = BATCH * engine.batch

    def __call__(self, question: str, passages: Sequence[str]) -> list[tuple[Encoding, Array]]:
        """Each pair's tokens, and the network's output for it."""
        pairs = self._tokenizer.encode_batch([(question, passage) for passage in passages])
        order = sorted(range(len(pairs)), key=lambda place: len(pairs[place]))  # like lengths need little padding
        outputs: dict[int, Array] = {}
        for start in range(0, len(order), self._batch):
            batch = [pairs[place] for place in order[start : start + self._batch]]
            (found,) = self._run(
                pad([one.ids for one in batch], self._padding), pad([one.type_ids for one in batch], -1)
            )
            outputs.update(zip(order[start:], found, strict=False))
        return [(pair, outputs[place]) for place, pair in enumerate(pairs)]
