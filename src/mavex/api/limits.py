"""The limits on a request, shared by the client, the server and data validation."""

import unicodedata
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path

import msgspec

from mavex.api.errors import InvalidInputError

TIMEOUT_SECONDS = 120.0
MAX_PHOTO_BYTES = 32 * 2**20
MAX_PHOTO_PIXELS = 120_000_000
# JPEG's own limit. A photo one pixel wide and millions high costs gigabytes to hold and to resize.
MAX_PHOTO_SIDE = 65_535
MAX_QUESTION_CHARACTERS = 1000
MAX_CANDIDATES = 20
MAX_CANDIDATE_CHARACTERS = 100
MAX_ITEM_CHARACTERS = 1000
# No question or list within the limits is longer, even with every character escaped.
MAX_TEXT_BYTES = 32 * 2**10
# A whole message: the four fields, and as much again as one text for the protocol's own.
MAX_REQUEST_BYTES = MAX_PHOTO_BYTES + 4 * MAX_TEXT_BYTES


def check_photo_size(size: int) -> None:
    if size > MAX_PHOTO_BYTES:
        raise InvalidInputError(f"the photo has {size:,} bytes; the limit is {MAX_PHOTO_BYTES:,}")


def check_size(tensor: str, size: int) -> None:
    if tensor == "IMAGE":
        check_photo_size(size)
    elif tensor in ("QUESTION", "ITEM") and size > MAX_TEXT_BYTES:
        limit = f"{MAX_ITEM_CHARACTERS if tensor == 'ITEM' else MAX_QUESTION_CHARACTERS:,} characters"
        raise InvalidInputError(f"the {tensor.lower()} has {size:,} bytes; the limit is {limit}")
    elif tensor == "CANDIDATES" and size > MAX_TEXT_BYTES:
        limit = f"{MAX_CANDIDATES} of {MAX_CANDIDATE_CHARACTERS} characters"
        raise InvalidInputError(f"the candidates have {size:,} bytes; the limit is {limit}")


def read_photo(path: str | PathLike[str]) -> bytes:
    try:
        check_photo_size(Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            content = file.read(MAX_PHOTO_BYTES + 1)  # a pipe has no size
        check_photo_size(len(content))
    except OSError as error:
        raise InvalidInputError(f"cannot read the photo {path}: {error.strerror}") from None
    except (InvalidInputError, ValueError) as error:
        raise InvalidInputError(f"{path}: {error}") from None
    return content


def clean_question(text: str) -> str:
    """The question as the models were trained on them: in sentence case, and with a question mark.

    The parser takes capitalised words for names, and a generator may read a bare phrase as text to go on with.
    """
    question = unicodedata.normalize("NFC", _clean(text, "the question", MAX_QUESTION_CHARACTERS))
    if not any(word[0].islower() for word in question.split()):
        question = question.lower()
    question = question[0].upper() + question[1:]
    asked = question if "?" in question else question.rstrip(".! ") + "?"
    return asked[:MAX_QUESTION_CHARACTERS]  # so that the server accepts what the client has cleaned


def clean_candidates(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Collection):
        raise InvalidInputError("the candidates must be a list of strings")
    if not 1 <= len(texts) <= MAX_CANDIDATES:
        raise InvalidInputError(f"there are {len(texts)} candidates; give 1 to {MAX_CANDIDATES}")
    return [_clean(text, f"candidate {place}", MAX_CANDIDATE_CHARACTERS) for place, text in enumerate(texts, 1)]


def clean_item(text: str | None) -> str:
    """Empty if the caller does not know the item."""
    return "" if text is None or text == "" else _clean(text, "the item", MAX_ITEM_CHARACTERS)


def parse_item(content: bytes) -> str:
    """From the ITEM tensor."""
    check_size("ITEM", len(content))
    return clean_item(content.decode(errors="surrogateescape"))


def parse_question(content: bytes) -> str:
    """From the QUESTION tensor."""
    check_size("QUESTION", len(content))
    return clean_question(content.decode(errors="surrogateescape"))


def parse_candidates(content: bytes) -> list[str]:
    """From the CANDIDATES tensor."""
    check_size("CANDIDATES", len(content))
    try:
        return clean_candidates(msgspec.json.decode(content, type=list[str]))
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InvalidInputError(f"CANDIDATES must be a JSON list of strings: {error}") from None


def _clean(text: object, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise InvalidInputError(f"{what} must be a string, not {type(text).__name__}")
    if len(text) > limit:
        raise InvalidInputError(f"{what} has {len(text):,} characters; the limit is {limit:,}")
    if not text.split():
        raise InvalidInputError(f"{what} is empty")
    if any("\ud800" <= character <= "\udfff" for character in text):  # how Python reads such bytes in an argument
        raise InvalidInputError(f"{what} is not UTF-8")
    return " ".join(text.split())
