"""Records what a release's data was like, and compares new questions and logged requests with the champion's."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from mavex.digests import digest, digest_file
from mavex.drift import FORMAT, Drift, Profile, measure_shifts, profile_path
from mavex.errors import MavexError
from mavex.home import Home
from mavex.observations import Observation, observe
from mavex.records import Question, in_split
from mavex.release import MANIFEST
from mavex.server.deployment import Identity, current
from mavex.server.request_log import read_requests
from mavex.server.supply import pull_release
from mavex.stored import read_record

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
        print(f"The drift of new questions is not measured: {error}", file=sys.stderr)
    return [
        Drift(name, record.live.version, len(sample), measure_shifts(profile.sample, sample))
        for name, sample in samples.items()
        if sample
    ]


def _by_key(questions: Sequence[Question]) -> dict[str, Question]:
    """All but the test split, in the order of their digests, so that the first ones are a fair sample."""
    keyed = {digest(one.photo_digest, one.text): one for one in questions if one.split != "test"}
    return dict(sorted(keyed.items()))


def _observe(home: Home, folder: Path, questions: Sequence[Question]) -> list[Observation]:
    # These take seconds to import, which a run with nothing new need not spend.
    from mavex.steps.cases import compute_cases
    from mavex.validator.answerer import Answerer

    answerer = Answerer(folder, "")
    recipe = answerer.release.recipe
    answers = answerer.answer(compute_cases(home, recipe, questions))
    return [
        observe(question.text, answer, recipe.snapshot, Counter(question.answers).most_common(1)[0][0])
        for question, answer in zip(questions, answers, strict=True)
    ]
