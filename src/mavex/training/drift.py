"""Records what a release's data was like, and compares new questions and logged requests with the champion's."""

import logging
from collections.abc import Sequence
from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.core.digests import digest, digest_file
from mavex.core.records import Question, in_split, labelled
from mavex.evaluation.drift import FORMAT, Drift, Profile, doubt_shares, measure_shifts, profile_path
from mavex.evaluation.observations import Observation, observe
from mavex.lifecycle.request_log import read_requests
from mavex.release.copies import pull_release
from mavex.release.deployment import Identity, current
from mavex.release.manifest import MANIFEST, read_release
from mavex.storage.home import Home
from mavex.storage.versioned import read_record
from mavex.training.features import answer_questions

PROFILE_QUESTIONS = 500
# If the champion's recipe is not the run's, each of these goes through its generators.
NEW_QUESTIONS = 300


def write_profile(home: Home, folder: Path, questions: Sequence[Question]) -> None:
    seen = _by_key(questions)
    photos = frozenset(question.photo_digest for question in in_split(questions, "train"))
    profile = Profile(FORMAT, photos, frozenset(seen), _observe(home, folder, [*seen.values()][:PROFILE_QUESTIONS]))
    home.store.write(profile_path(home, digest_file(folder / MANIFEST)), msgspec.json.encode(profile))


def read_profile(home: Home, release: Identity) -> Profile | None:
    return read_record(home, profile_path(home, release.digest), Profile, FORMAT)


def measure_drift(home: Home, questions: Sequence[Question]) -> list[Drift]:
    """Empty if there is no champion, or nothing that it has not seen."""
    if not ((record := current(home)) and (profile := read_profile(home, record.live))):
        return []
    new = [question for key, question in _by_key(questions).items() if key not in profile.questions][:NEW_QUESTIONS]
    samples = {"logged requests": read_requests(home, record.live.version)}
    try:
        samples["new questions"] = _observe(home, pull_release(home, record.live), new) if new else []
    except MavexError as error:  # the quality gate reports a champion that cannot be scored
        logging.getLogger(__name__).warning("the drift of new questions is not measured: %s", error)
    return [
        Drift(name, record.live.version, len(sample), measure_shifts(profile.sample, sample), doubt_shares(sample))
        for name, sample in samples.items()
        if sample
    ]


def _by_key(questions: Sequence[Question]) -> dict[str, Question]:
    """All but the test split, in the order of their digests, so that the first ones are a fair sample."""
    keyed = {digest(one.photo_digest, one.text): one for one in labelled(questions) if one.split != "test"}
    return dict(sorted(keyed.items()))


def _observe(home: Home, folder: Path, questions: Sequence[Question]) -> list[Observation]:
    answers, sources = answer_questions(home, folder, "", questions), read_release(folder).recipe.sources
    return [
        observe(question.text, answer, sources, max(question.answers, key=question.answers.count, default=""))
        for question, answer in zip(questions, answers, strict=True)
    ]
