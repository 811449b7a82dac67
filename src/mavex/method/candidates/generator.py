"""What a candidate generator is. Each of these classes can do more than the one before it."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from mavex.api.answers import Evidence
from mavex.core.photos import Photo
from mavex.core.records import Backbone
from mavex.method.candidates.settings import CandidateSettings
from mavex.models.chat.settings import Endpoints
from mavex.models.engine import Engine, Network
from mavex.models.pretrained import Models


class Suggestion(NamedTuple):
    """An answer, and the passage that it was read from, if any."""

    text: str
    passage: Evidence | None = None


class Toolkit(NamedTuple):
    """What a generator is built from. `earlier` has the generators that config names before it."""

    engine: Engine
    models: Models
    settings: CandidateSettings = CandidateSettings()
    earlier: Mapping[str, Generator] = {}
    endpoints: Endpoints = Endpoints()


class Generator:
    networks: ClassVar[tuple[Network, ...]] = ()
    memorised: ClassVar[frozenset[str]] = frozenset()
    """Published splits that it was trained on. It takes no part in their rows, where it would look too good."""

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit

    def propose(self, photo: Photo, question: str, known: Sequence[str]) -> Sequence[Suggestion]:
        """`known` are the answers that the caller or an earlier generator has given."""
        raise NotImplementedError


class Scorer(Generator):
    def score(self, photo: Photo, question: str, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        """Each answer's log-likelihood, over all its spellings. It is called after `propose`, on the same question."""
        raise NotImplementedError


class BackboneScorer(Scorer):
    def backbone(self, photo: Photo, question: str) -> Backbone:
        """The features of the photo and the question that the validator reads."""
        raise NotImplementedError
