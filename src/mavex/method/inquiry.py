"""A question on its way through the stages, and which of them can still change its answer."""

from msgspec import Struct

from mavex.api.answers import Answer
from mavex.api.limits import MAX_CANDIDATES
from mavex.core.records import Case, Knowledge, Proposal, Reading, Recognition
from mavex.method.reading.kinds import Kind, kind_of


class Inquiry(Struct, frozen=True):
    """Each stage fills in one field. `given` and `item` are the caller's candidates and item.

    Only a stored question has a `row`, which is its place in the batch. Only a labelled one has a `dataset` and an
    `image_id`, which keep it from what knows its label.
    """

    question: str
    photo: bytes = b""
    given: tuple[str, ...] = ()
    item: str = ""
    row: int = 0
    dataset: str = ""
    image_id: int | None = None
    recognition: Recognition | None = None
    reading: Reading | None = None
    proposal: Proposal | None = None
    knowledge: Knowledge | None = None
    answer: Answer | None = None

    @property
    def case(self) -> Case:
        assert self.proposal and self.knowledge
        return Case(self.proposal, self.knowledge)

    @property
    def asks_the_documents(self) -> bool:
        return kind_of(self.question) not in (Kind.NAME, Kind.SIGHT)

    @property
    def asks_the_name(self) -> bool:
        return bool(self.recognition and self.recognition.items) and kind_of(self.question) is Kind.NAME

    @property
    def is_read(self) -> bool:
        """Whether the catalogue gives it an answer, however doubtful."""
        return self.asks_the_name or bool(self.reading and self.reading.answers)

    def is_settled(self, has_validator: bool) -> bool:
        """Whether the generators are left out. An article is about a kind, so it settles nothing about this photo.

        With a validator, they also try what is about no known item.
        """
        known = not self.recognition or self.recognition.item
        return self.is_read and not self.subject and bool(known or not has_validator)

    @property
    def subject(self) -> str:
        """The title of the article that the photo was linked to, if any."""
        return (
            self.recognition.item.name if self.recognition and self.recognition.linked and self.recognition.item else ""
        )

    @property
    def candidates(self) -> list[str]:
        """Not validated: the best that were read, and then the best that were proposed from the photo.

        What a linked article gives comes last.
        """
        named = self.recognition.items if self.recognition and self.asks_the_name else ()
        read = sorted(self.reading.answers, key=lambda one: -one.log_likelihood) if self.reading else ()
        seen = [one.text for one in self.proposal.candidates] if self.proposal else []
        texts = [*(item.name for item in named), *(one.text for one in read)][: MAX_CANDIDATES - len(seen)]
        return list(dict.fromkeys(seen + texts if self.subject else texts + seen))
