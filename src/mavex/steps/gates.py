"""Runs the gates on the calibration split and stores their verdicts. Neither reads the test split."""

import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import structs

from mavex import progress
from mavex.client import Client
from mavex.data.ingest import cap
from mavex.errors import MavexError
from mavex.gates import quality, serving
from mavex.gates.settings import QualitySettings
from mavex.gates.verdict import FORMAT, Check, Gate, Verdict, worst, write_verdict
from mavex.home import Home
from mavex.lifecycle.parts import fetch_release
from mavex.records import Question, digest_questions, in_split
from mavex.registry import Registry
from mavex.release import read_release
from mavex.server.deployment import Identity
from mavex.server.process import Ports, running_server
from mavex.steps.cases import compute_cases
from mavex.steps.drift import read_profile
from mavex.steps.fit import label
from mavex.steps.photos import photo_of
from mavex.validator.answerer import Answerer


def check_quality(
    home: Home, registry: Registry, version: str, baseline: Identity | None, questions: Sequence[Question]
) -> Verdict:
    release, held_out = registry.identify(version), in_split(questions, "calibration")
    settings = read_release(fetch_release(home, registry, version)).recipe.config.release.quality
    compared = [release, *([baseline] if baseline else [])]
    checks = _quality_checks(home, registry, compared, held_out, settings)
    return _record(home, registry, "quality", release, baseline, held_out, structs.asdict(settings), checks)


def check_serving(home: Home, registry: Registry, version: str, questions: Sequence[Question]) -> Verdict:
    folder = fetch_release(home, registry, version)
    settings = read_release(folder).recipe.config.release.serving
    asked = cap(in_split(questions, "calibration"), settings.questions)
    checks = _serving_checks(home, folder, version, asked)
    return _record(home, registry, "serving", registry.identify(version), None, asked, structs.asdict(settings), checks)


def _quality_checks(
    home: Home,
    registry: Registry,
    releases: Sequence[Identity],
    held_out: Sequence[Question],
    settings: QualitySettings,
) -> Iterator[Check]:
    """The splits may have changed since a release was made, so photos that either was trained on are left out."""
    for release in releases:
        if profile := read_profile(home, release):
            held_out = [question for question in held_out if question.photo_digest not in profile.training_photos]
        else:
            yield Check("overlap", "inconclusive", f"release {release.version} has no record of its training photos")
    if len(held_out) < settings.min_questions or len({question.photo_digest for question in held_out}) < 2:
        detail = f"{len(held_out)} unseen calibration questions; it takes {settings.min_questions}, on several photos"
        yield Check("sample", "inconclusive", detail)
        return
    scored = [_score(home, fetch_release(home, registry, release.version), held_out) for release in releases]
    yield from quality.judge(held_out, scored[0], scored[1] if scored[1:] else None, settings)


def _score(home: Home, folder: Path, questions: Sequence[Question]) -> quality.Scored:
    answerer = Answerer(folder, "")
    release = answerer.release
    cases = compute_cases(home, release.recipe, questions)
    signals, labels = answerer.signals(cases), label(questions, cases).labels
    return quality.cross_fit(questions, signals, labels, release.calibration, release.recipe.config.decision)


def _serving_checks(home: Home, folder: Path, version: str, asked: Sequence[Question]) -> Iterator[Check]:
    answerer = Answerer(folder, version)
    recipe = answerer.release.recipe
    # A server knows neither a question's split nor its photo's id, which offline keep a generator or an example out.
    anonymous = [structs.replace(question, origin="", image_id=None) for question in asked]
    offline = answerer.answer(compute_cases(home, recipe, anonymous))
    served, seconds = [], []
    with running_server(home, version, Ports()) as server, Client(server.url, tls=False) as client:
        for question in progress.track("Serving gate", asked):
            photo, start = photo_of(home, question), time.perf_counter()
            served.append(client.ask(photo, question.text))
            seconds.append(time.perf_counter() - start)
    yield from serving.judge(offline, served, seconds, recipe.config.release.serving)


def _record(
    home: Home,
    registry: Registry,
    gate: Gate,
    release: Identity,
    baseline: Identity | None,
    questions: Sequence[Question],
    thresholds: dict[str, float],
    checks: Iterable[Check],
) -> Verdict:
    """`checks` is lazy, so that whatever goes wrong in them becomes a refusal."""
    try:
        reasons, ran = list(checks), True
    except Exception as error:
        if not isinstance(error, MavexError):
            traceback.print_exc()
        reasons, ran = [Check("could not run", "refuse", str(error) or repr(error))], False
    data, now = digest_questions(questions), datetime.now(UTC)
    verdict = Verdict(FORMAT, gate, worst(reasons), release, baseline, data, thresholds, reasons, ran, now)
    write_verdict(home, verdict)
    registry.add_verdict(verdict)
    return verdict
