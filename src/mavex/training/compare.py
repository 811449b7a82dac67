"""Which answers differ between two releases: to labelled questions, and to questions made from what was edited."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from mavex.api.answers import Answer
from mavex.api.limits import MAX_QUESTION_CHARACTERS, clean_question
from mavex.core.digests import digest_file
from mavex.core.records import MADE, Question
from mavex.core.sample_photos import starter_photo
from mavex.lifecycle.changes import CatalogueChanges, Edit
from mavex.method.catalogue.listing import Listing
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.training.evaluate import listing_of
from mavex.training.features import answer_questions

MADE_QUESTIONS = 20


class ChangedAnswer(Struct, frozen=True):
    """`about` is the item, or else the photo. An answer that is not confident has its doubt in brackets."""

    about: str
    question: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.about}: {self.question} {self.before} -> {self.after}"


def changed_answers(
    home: Home, folders: Sequence[Path], changes: CatalogueChanges, labelled: Sequence[Question]
) -> tuple[int, list[ChangedAnswer]]:
    """How many questions were asked of the old release and the new one, and those that they answer differently."""
    listings = [listing_of(home, read_release(folder).recipe) for folder in folders]
    if not (asked := [*labelled, *list(_about_edits(changes, list(filter(None, listings))))[:MADE_QUESTIONS]]):
        return 0, []
    before, after = (map(_said, answer_questions(home, folder, "", asked)) for folder in folders)
    both = (
        ChangedAnswer(one.item or Path(one.photo).name, one.text, old, new)
        for one, old, new in zip(asked, before, after, strict=True)
    )
    return len(asked), [one for one in both if one.before != one.after]


def _about_edits(changes: CatalogueChanges, listings: Sequence[Listing]) -> Iterator[Question]:
    """Each names its item, so any photo will do."""
    photo = starter_photo("coffee.png")
    for path, edits in changes.edits.items():
        owners = set.intersection(*(_owners(listing, path) for listing in listings))
        for text in filter(None, map(_asking_for, edits) if owners or not any(one.items for one in listings) else ()):
            item = min(owners, default="")
            yield Question(
                f"{MADE}/{path}/{text}", text, str(photo), digest_file(photo), "calibration", MADE, (), item=item
            )


def _owners(listing: Listing, path: str) -> set[str]:
    place = [document.path for document in listing.documents].index(path)
    return {item.name for item in listing.items if place in (*item.documents, *listing.general)}


def _asking_for(edit: Edit) -> str:
    """The words that changed become "what", as in "It holds what litres?"."""
    before, after = edit.before.rstrip(".").split(), edit.after.rstrip(".").split()
    start = _shared_start(before, after)
    end = _shared_start(*(side[len(start) :][::-1] for side in (before, after)))[::-1]
    return clean_question(" ".join([*start, "what", *end])[:MAX_QUESTION_CHARACTERS]) if start or end else ""


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def _said(answer: Answer) -> str:
    return answer.answer + f" ({answer.doubt})" * bool(answer.doubt)
