"""What a chat model is to the generators and the readers."""

from collections.abc import Sequence
from typing import Protocol

from PIL import Image


class Reply(Protocol):
    @property
    def text(self) -> str:
        """What the model wrote, as a short answer. It may be empty."""

    def score(self, answers: Sequence[Sequence[str]]) -> list[float]:
        """Each answer's log-likelihood, over all its spellings."""


class Chat(Protocol):
    def ask(self, prompt: str, image: Image.Image | None, max_tokens: int) -> Reply: ...


def as_answer(written: str) -> str:
    """The first line after any thinking, without emphasis, quotation marks or a full stop."""
    lines = written.rpartition("</think>")[2].strip().splitlines()
    return lines[0].strip(' *`"').removesuffix(".").strip(' *`"') if lines else ""
