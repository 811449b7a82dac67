"""What a candidate generator is."""

from typing import ClassVar, Protocol

from mavex.candidates.tree import AnswerTree, Tokens
from mavex.inference.engine import Engine, Network
from mavex.inference.pretrained import Models
from mavex.photos import Photo

PHOTOS_REMEMBERED = 8


class Generator(Protocol):
    networks: ClassVar[tuple[Network, ...]]
    memorised: ClassVar[frozenset[str]]
    """Published splits that it was trained on. It takes no part in their rows, where it would look too good."""

    def __init__(self, engine: Engine, models: Models) -> None: ...

    def read(self, photo: Photo, question: str) -> AnswerTree:
        """The tree of this generator's answers to the question."""

    def spell(self, answer: str) -> Tokens:
        """The tokens in which this generator would write the answer."""

    def text(self, tokens: Tokens) -> str:
        """The answer that the tokens say, in lower case and with no full stop."""
