"""The questions' photos. Tasks that share a bucket share no disk, so there the photos travel by digest."""

from collections.abc import Sequence
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.digests import digest_bytes
from mavex.core.records import Question
from mavex.storage.home import Home


def share_photos(home: Home, questions: Sequence[Question]) -> None:
    if home.bucket:
        shared = {path.name for path in home.store.files(home.photos)}
        new = {question.photo_digest: question for question in questions if question.photo_digest not in shared}
        for question in progress.track("Storing photos", new.values()):
            home.store.write(home.photos / question.photo_digest, photo_of(home, question))


def photo_of(home: Home, question: Question) -> bytes:
    path = Path(question.photo)
    content = path.read_bytes() if path.exists() else home.store.read(home.photos / question.photo_digest)
    if content is None or digest_bytes(content) != question.photo_digest:
        raise MavexError(f"{question.photo} changed during the run; run again")
    return content
