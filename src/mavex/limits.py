"""The limits on a request, shared by the client, the server and data validation."""

from collections.abc import Sequence

from mavex.errors import InvalidInputError

MAX_PHOTO_BYTES = 32 * 2**20
MAX_PHOTO_PIXELS = 120_000_000
MAX_QUESTION_CHARACTERS = 1000
MAX_CANDIDATES = 20
MAX_CANDIDATE_CHARACTERS = 100


def check_photo_size(size: int) -> None:
    if size > MAX_PHOTO_BYTES:
        raise InvalidInputError(f"the photo has {size:,} bytes; the limit is {MAX_PHOTO_BYTES:,}")


def clean_question(text: str) -> str:
    return _clean(text, "the question", MAX_QUESTION_CHARACTERS)


def clean_candidates(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise InvalidInputError("the candidates must be a list of strings")
    if not 1 <= len(texts) <= MAX_CANDIDATES:
        raise InvalidInputError(f"there are {len(texts)} candidates; give 1 to {MAX_CANDIDATES}")
    return [_clean(text, f"candidate {place}", MAX_CANDIDATE_CHARACTERS) for place, text in enumerate(texts, 1)]


def _clean(text: str, what: str, limit: int) -> str:
    if len(text) > limit:
        raise InvalidInputError(f"{what} has {len(text):,} characters; the limit is {limit:,}")
    if not text.split():
        raise InvalidInputError(f"{what} is empty")
    if any("\ud800" <= character <= "\udfff" for character in text):  # how Python reads such bytes in an argument
        raise InvalidInputError(f"{what} is not UTF-8")
    return " ".join(text.split())
