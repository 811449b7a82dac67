"""The reader that writes its answers. It compares the passages, says yes or no, and gives any answer a likelihood."""

import json
from collections.abc import Sequence
from typing import Protocol

from mavex.method.config import Config
from mavex.method.reading.chat_reader import ChatReader
from mavex.method.reading.writing_reader import WritingReader
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

ROLE = "writing_reader"


class Writer(Protocol):
    def read(self, question: str, passages: Sequence[str], *, yes_or_no: bool = False) -> None:
        """`write` and `score` go on from here."""

    def write(self, expected: Sequence[str]) -> list[str]:
        """Its likeliest answers, in the passages' spelling. `expected` ones may save it time."""

    def score(self, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        """Each answer's log-likelihood, over all its spellings."""


def open_writer(engine: Engine, models: Models, config: Config) -> Writer:
    if config.endpoints.reader:
        from mavex.models.chat.endpoint import EndpointChat

        return ChatReader(EndpointChat("reader", config.endpoints.reader))
    if writes_with_t5(models):
        return WritingReader(engine, models)
    from mavex.models.chat.local import open_local

    return ChatReader(open_local(models.folder(ROLE), engine.device, engine.precision, sees=False))


def writes_with_t5(models: Models) -> bool:
    return (
        ROLE in models.digests and json.loads((models.folder(ROLE) / "config.json").read_bytes())["model_type"] == "t5"
    )
