"""Runs the quality gate on the calibration split, and stores a gate's verdict. No gate reads the test split."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from msgspec import structs

from mavex.api.errors import MavexError
from mavex.core.records import Question, digest_questions, in_split, labelled
from mavex.evaluation.gates import quality
from mavex.evaluation.gates.catalogue import judge_catalogue
from mavex.evaluation.gates.floors import judge_floors, judge_must_pass
from mavex.evaluation.gates.verdict import FORMAT, Check, Gate, Verdict, worst, write_verdict
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.method.gate_settings import QualitySettings
from mavex.release.deployment import Identity
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.training.drift import read_profile
from mavex.training.evaluate import listing_of
from mavex.training.features import answer_questions
from mavex.training.scoring import score_release


def check_quality(
    home: Home, registry: Registry, version: str, baseline: Identity | None, questions: Sequence[Question]
) -> Verdict:
    release, held_out = registry.identify(version), in_split(labelled(questions), "calibration")
    settings = read_release(fetch_release(home, registry, version)).recipe.config.release.quality
    compared = [release, *([baseline] if baseline else [])]
    checks = _quality_checks(home, registry, compared, held_out, settings)
    return record_verdict(home, registry, "quality", release, baseline, held_out, structs.asdict(settings), checks)


def _quality_checks(
    home: Home,
    registry: Registry,
    releases: Sequence[Identity],
    held_out: Sequence[Question],
    settings: QualitySettings,
) -> Iterator[Check]:
    """The splits may have changed since a release was made, so photos that either was trained on are left out."""
    folders = [fetch_release(home, registry, release.version) for release in releases]
    recipes = [read_release(folder).recipe for folder in folders]
    new, *old = (listing_of(home, recipe) for recipe in recipes)
    if new:
        yield from judge_catalogue(new, old[0] if old else None, settings.removal)
    if required := [question for question in held_out if question.must_pass]:
        yield judge_must_pass(required, answer_questions(home, folders[0], "", required))
    for release in releases if held_out else ():
        if profile := read_profile(home, release):
            held_out = [question for question in held_out if question.photo_digest not in profile.training_photos]
        else:
            yield Check("overlap", "inconclusive", f"release {release.version} has no record of its training photos")
    # Two catalogues with no trained validator have been compared by now, so a few labels need not prove more.
    compared = bool(new and all(old) and not (held_out and any(recipe.parts.validator for recipe in recipes)))
    photos = len({question.photo_digest for question in held_out})
    enough = len(held_out) >= settings.min_questions and photos > 1
    if not (enough or compared):
        detail = f"{len(held_out)} unseen calibration questions; it takes {settings.min_questions}, on several photos"
        yield Check("sample", "inconclusive", detail)
    if photos < (1 if new else 2):  # a validator is scored on each photo by weights from the others
        return
    challenger = score_release(home, folders[0], held_out)
    yield from judge_floors(held_out, challenger, settings)
    champion = score_release(home, folders[1], held_out) if folders[1:] and (enough or compared) else None
    if enough:
        yield from quality.judge(held_out, challenger, champion, settings)
    elif champion:
        yield quality.no_loss(challenger.scores - champion.scores, settings.margin)


def record_verdict(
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
            logging.getLogger(__name__).exception("the %s gate failed", gate)
        reasons, ran = [Check("could not run", "refuse", str(error) or repr(error))], False
    data, now = digest_questions(questions), datetime.now(UTC)
    verdict = Verdict(FORMAT, gate, worst(reasons), release, baseline, data, thresholds, reasons, ran, now)
    write_verdict(home, verdict)
    registry.add_verdict(verdict)
    return verdict
