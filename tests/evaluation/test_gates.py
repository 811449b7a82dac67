"""The gates on made-up questions, with the real feature store, validator and registry."""

import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
from msgspec.structs import replace
from synthetic import make_case

from mavex.api.answers import Answer
from mavex.core.records import Question
from mavex.evaluation.gates import quality, serving
from mavex.evaluation.gates.verdict import read_verdicts, worst
from mavex.feature_repo.files import KNOWLEDGE, PROPOSAL, FeatureFiles
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.method.candidates.settings import CandidateSettings
from mavex.method.config import Config
from mavex.method.gate_settings import QualitySettings, ServingSettings
from mavex.method.recipe import Recipe
from mavex.method.validator.settings import TrainingSettings
from mavex.release.answerer import Answerer
from mavex.release.deployment import FORMAT, Deployment, append
from mavex.storage.home import Home
from mavex.supervisor.gate import check_serving
from mavex.training import fit, scoring
from mavex.training.drift import measure_drift, write_profile
from mavex.training.features import answer_questions, at_local_precision, load_cases
from mavex.training.gates import check_quality

COUNT = 150
QUESTIONS = [
    Question(str(n), f"What is {n}?", "absent.jpg", f"{n:x}", "train" if n < 10 else "calibration", "own", ("right",))
    for n in range(10 + COUNT)
]


@pytest.fixture(scope="module")
def home(tmp_path_factory, empty_registry):
    shutil.copytree(empty_registry, (made := Home(tmp_path_factory.mktemp("gates"))).mlflow)
    return made


@pytest.fixture(scope="module")
def releases(home):
    """By how often their generator's first answer is the right one. Otherwise no candidate is."""

    def make(name, share):
        config = Config(
            candidates=CandidateSettings(extra_generators=()), training=TrainingSettings(hidden=8, epochs=1)
        )
        recipe = at_local_precision(home, Recipe(config, "", dict.fromkeys(config.models.__struct_fields__, name)))
        random, proposals, knowledge = np.random.default_rng(0), {}, {}
        for place, question in enumerate(QUESTIONS):
            case = make_case(random)
            first, *rest = case.proposal.candidates
            text, score = ("right", -0.1) if place % 10 < 10 * share else ("wrong", -1.9)
            first = replace(first, text=text, log_likelihoods={"blip": score})
            proposals[recipe.proposal_key(question)] = replace(case.proposal, candidates=(first, *rest))
            knowledge[recipe.knowledge_key(question)] = case.knowledge
        FeatureFiles(home.features, PROPOSAL).save(proposals.items())
        FeatureFiles(home.features, KNOWLEDGE).save(knowledge.items())
        weights, _ = fit.train_validator(home, recipe, QUESTIONS)
        fit.calibrate_release(home, recipe, QUESTIONS, weights, False, home.root / name)
        write_profile(home, home.root / name, QUESTIONS)
        return Registry(home).identify(Registry(home).register(home.root / name, [], None))

    return {"good": make("good", 0.8), "poor": make("poor", 0.5)}


@pytest.mark.parametrize(
    ("challenger", "baseline", "result"),
    [("good", "poor", "pass"), ("poor", "good", "refuse"), ("good", "good", "pass"), ("good", None, "pass")],
)
def test_both_releases_are_scored_anew_and_the_verdict_is_stored(home, releases, challenger, baseline, result):
    registry, release = Registry(home), releases[challenger]
    verdict = check_quality(home, registry, release.version, releases.get(baseline), QUESTIONS)
    assert (verdict.result, verdict.challenger, verdict.baseline) == (result, release, releases.get(baseline)), verdict
    assert verdict.thresholds["margin"] == 3
    assert read_verdicts(home, release)[-1] == verdict
    assert registry.resolve(release.version).tags["gate.quality"].endswith(result)


def test_test_questions_and_photos_that_a_release_was_trained_on_are_left_out(home, releases):
    moved = [replace(one, split="calibration" if int(one.id) < 105 else "test") for one in QUESTIONS]
    verdict = check_quality(home, Registry(home), releases["good"].version, None, moved)
    assert verdict.result == "inconclusive"
    assert verdict.reasons[0].detail.startswith("95 unseen calibration questions")


def test_a_gate_that_cannot_run_refuses(home, releases):
    unknown = [replace(one, text="Never seen?") for one in QUESTIONS]  # and the store has no models to answer it with
    registry, version = Registry(home), releases["good"].version
    for verdict in (
        check_quality(home, registry, version, None, unknown),
        check_serving(home, registry, version, unknown),
    ):
        assert (verdict.result, verdict.ran) == ("refuse", False)
        assert "missing" in verdict.reasons[0].detail


def test_drift_is_measured_on_the_questions_that_the_champion_has_not_seen(home, releases):
    champion, folder = releases["poor"], fetch_release(home, Registry(home), releases["poor"].version)
    write_profile(home, folder, QUESTIONS[:100])
    append(home, Deployment(FORMAT, 1, "promote", champion, None, "test", datetime.now(UTC), ""))
    assert measure_drift(home, QUESTIONS[:100]) == []
    (drift,) = measure_drift(home, [replace(one, answers=("other",)) for one in QUESTIONS])
    assert (drift.of, drift.release, drift.count) == ("new questions", champion.version, 60)
    assert [shift.mix for shift in drift.shifts if shift.drifted] == ["labels"]


def test_no_answer_depends_on_its_own_label(home, releases):
    answerer, held_out = Answerer(home.root / "good", ""), QUESTIONS[10:]
    release = answerer.release
    signals = answerer.signals(load_cases(home, release.recipe, held_out))

    def confidences(first_label):
        labels = [np.array(first_label), *(np.array([place % 2, 0, 0]) for place in range(COUNT - 1))]
        fitted = scoring.cross_fit(held_out, signals, labels, release.calibration, release.recipe.config.decision)
        return np.array([weights.choose(one)[1] for weights, one in zip(fitted, signals, strict=True)])

    changed = confidences([1, 0, 0]) != confidences([0, 0, 1])
    assert not changed[0]
    assert changed.sum() == COUNT * (scoring.FOLDS - 1) / scoring.FOLDS


def test_one_photo_is_scored_by_the_releases_own_weights(home, releases):
    answerer, asked = Answerer(home.root / "good", ""), QUESTIONS[10:11]
    (answer,) = answer_questions(home, home.root / "good", "", asked)
    assert answerer.release.recipe.parts.validator
    assert scoring.score_release(home, home.root / "good", asked).confidences == pytest.approx([answer.confidence])


def judged(new, old, generators=None, confidence=None, questions=None):
    questions = questions or [QUESTIONS[0]] * len(new)
    challenger = quality.Scored(
        new, new if confidence is None else confidence, new if generators is None else generators, new
    )
    checks = quality.judge(questions, challenger, quality.Scored(old, old, old, old), QualitySettings())
    return {check.name: check.result for check in checks if check.result != "pass"}


def scores(right, start=0, count=1000):
    return np.roll(np.arange(count) < right, start).astype(float)


def test_noise_is_inconclusive_and_a_clear_loss_is_refused():
    assert judged(scores(600, start=30), scores(600)) == {}
    assert judged(scores(600, start=300), scores(600)) == {"champion": "inconclusive"}
    assert judged(scores(560), scores(600)) == {"champion": "refuse"}


def test_small_losses_cannot_add_up():
    assert judged(scores(590), scores(600), generators=scores(600)) == {}
    assert judged(scores(560), scores(570), generators=scores(600)) == {"own generators": "refuse"}


def test_a_lost_slice_or_worse_calibration_is_noticed_at_equal_accuracy():
    questions = [replace(QUESTIONS[0], category="sports" if place < 40 else "food") for place in range(1000)]
    assert judged(scores(600, start=30), scores(600), questions=questions) == {"slices": "refuse"}
    assert judged(scores(600), scores(600), confidence=np.full(1000, 0.95)) == {"calibration": "inconclusive"}


@pytest.mark.parametrize(
    ("wrong", "gap", "seconds", "result"),
    [
        (1, 0.01, [9], "pass"),
        (2, 0, [1], "refuse"),
        (0, 0.03, [1], "refuse"),
        (0, 0, [11, 11, 9], "refuse"),
        (0, 0, [14, 6, 6], "inconclusive"),
    ],
)
def test_served_answers_must_be_the_offline_ones_and_in_time(wrong, gap, seconds, result):
    offline = [Answer("cat", 0.5, False, "1", (), ())] * 20
    served = [replace(one, answer="dog" if n < wrong else "cat", confidence=0.5 + gap) for n, one in enumerate(offline)]
    assert worst(list(serving.judge(offline, served, seconds * 7, ServingSettings()))) == result
