import numpy as np
import pytest
import torch
from msgspec.structs import replace
from synthetic import make_case

from mavex.method.candidates.settings import CandidateSettings
from mavex.method.config import Config
from mavex.method.validator import training
from mavex.method.validator.confidence import confidences, fit_threshold
from mavex.method.validator.decision import calibrate
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.examples import Examples
from mavex.method.validator.fusion import fit_cues
from mavex.method.validator.prediction import load_validator, read_signals
from mavex.method.validator.settings import DecisionSettings, TrainingSettings
from mavex.method.validator.signals import validated_signals
from mavex.method.validator.training import read_finished, train

CONFIG = Config(candidates=CandidateSettings(extra_generators=()))
SETTINGS = TrainingSettings(hidden=16, epochs=8, patience=8, batch_size=16, learning_rate=0.01, dropout=0.1)


def examples(seed, count):
    random = np.random.default_rng(seed)
    places = random.integers(3, size=count)
    return Examples([make_case(random, right=place) for place in places], list(np.eye(3)[places]))


def named(log_likelihoods, p, j, cues):
    signals = {f"log_likelihood/{name}": np.array(scores) for name, scores in log_likelihoods.items()}
    signals |= {f"likelihood/{name}": np.exp(scores) for name, scores in log_likelihoods.items()}
    signals |= {f"cue/{name}": np.array(values) for name, values in cues.items()} | {"constant": np.ones(len(p))}
    return signals | validated_signals(np.array(p), np.array(j))


def fitted(signals, labels):
    return calibrate(signals, labels, fit_cues(signals, labels), DecisionSettings())


def test_the_validator_learns_to_read_knowledge_and_the_fusion_to_trust_it(tmp_path):
    held_out, unseen = examples(1, 100), examples(2, 50)
    weights, curve = train(examples(0, 128), held_out, SETTINGS, "cpu", tmp_path / "checkpoint")
    validator = load_validator(weights, Dimensions.of(unseen.cases[0]), SETTINGS)
    calibration = fitted(read_signals(validator, held_out.cases, CONFIG), held_out.labels)
    chosen = [calibration.choose(signals)[0] for signals in read_signals(validator, unseen.cases, CONFIG)]
    assert curve[-1].calibration_loss < curve[0].calibration_loss
    assert np.mean([labels[place] for labels, place in zip(unseen.labels, chosen, strict=True)]) > 0.9


def test_interrupted_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    data = examples(0, 32), examples(1, 8)
    unbroken, curve = train(*data, SETTINGS, "cpu", tmp_path / "unbroken")
    with monkeypatch.context() as patch:
        patch.setattr(training.progress, "track", lambda _, epochs: epochs[:3])
        assert len(train(*data, SETTINGS, "cpu", tmp_path / "resumed")[1]) == 3
    assert read_finished(tmp_path / "resumed", SETTINGS) is None
    resumed, resumed_curve = train(*data, SETTINGS, "cpu", tmp_path / "resumed")
    assert resumed_curve == curve
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_training_stops_once_the_calibration_loss_has_turned_and_is_then_finished(tmp_path):
    settings, misleading = replace(SETTINGS, epochs=50, patience=2), examples(1, 32)
    misleading = Examples(misleading.cases, [np.roll(labels, 1) for labels in misleading.labels])
    weights, curve = train(examples(0, 64), misleading, settings, "cpu", tmp_path / "checkpoint")
    assert np.argmin([epoch.calibration_loss for epoch in curve]) == len(curve) - 3 < 47
    stored, stored_curve = read_finished(tmp_path / "checkpoint", settings)
    assert stored_curve == curve
    torch.testing.assert_close(stored, weights, rtol=0, atol=0)


@pytest.fixture(scope="module")
def one_good_generator():
    """The first generator's likelihoods are true probabilities; the second's, P and J are noise."""
    random, signals, labels = np.random.default_rng(0), [], []
    for _ in range(2000):
        truth, noise = random.dirichlet([0.5] * 4, size=2)
        scores = {"good": np.log(truth), "noisy": np.log(noise)}
        signals.append(named(scores, random.random(4), random.random((4, 4)), {"blank": np.zeros(4)}))
        labels.append(random.multinomial(1, truth).astype(float))
    return signals, labels


def test_fusion_recovers_the_generator_that_is_right(one_good_generator):
    useless = dict.fromkeys(["log_likelihood/noisy", "p", "support", "consistent"], 0)
    assert fitted(*one_good_generator).fusion == pytest.approx({"log_likelihood/good": 1, "cues": 1} | useless, abs=0.3)


def test_cue_weights_are_what_each_cue_adds_to_the_generator():
    random, signals, labels = np.random.default_rng(0), [], []
    for answers in random.integers(1, 6, size=2000):
        scores, cues = random.normal(size=(answers, 1)), random.normal(size=(answers, 3))
        odds = np.exp(scores[:, 0] + cues @ [1.5, 0, -1])
        labels.append(random.multinomial(1, odds / odds.sum()).astype(float))
        # P knows the label, as it may on its training questions.
        signals.append(
            named({"one": scores[:, 0]}, labels[-1], np.diag(labels[-1]), dict(zip("abc", cues.T, strict=True)))
        )
    assert fit_cues(signals, labels) == pytest.approx({"cue/a": 1.5, "cue/b": 0, "cue/c": -1}, abs=0.15)


def test_confidence_is_calibrated_and_a_lone_unlikely_candidate_gets_little(one_good_generator):
    signals, labels = one_good_generator
    calibration = fitted(signals, labels)
    places, estimates = zip(*map(calibration.choose, signals), strict=True)
    assert np.mean(estimates) == pytest.approx(
        np.mean([earned[i] for earned, i in zip(labels, places, strict=True)]), abs=0.04
    )
    lone = named({"good": [-9.0], "noisy": [-9.0]}, [0.5], [[0.5]], {"blank": [0]})
    assert calibration.shares(lone).tolist() == [1]
    assert confidences(lone, calibration.confidence)[0] < 0.05


@pytest.mark.parametrize(("count", "answered"), [(19, 0), (60, 0.01), (200, 0.15), (2000, 0.33)])
def test_the_threshold_keeps_its_promise_on_new_answers_and_answers_more_with_more_questions(count, answered):
    """Confidence is uniform and true here, so answers above a threshold t miss (1 - t) / 2, and 40% is the most."""
    random, thresholds = np.random.default_rng(0), []
    for _ in range(400):
        estimates = random.random(count)
        thresholds.append(fit_threshold(estimates, (random.random(count) < estimates) * 1.0, 0.2))
    assert np.mean(np.array(thresholds) < 0.6) <= 0.05
    assert np.mean(1 - np.minimum(thresholds, 1)) >= answered


@pytest.mark.parametrize(("count", "score", "promises"), [(19, 1, False), (60, 1, True), (500, 0, False)])
def test_too_few_questions_or_only_wrong_answers_promise_nothing(count, score, promises):
    assert (fit_threshold(np.linspace(0.5, 1, count), np.full(count, float(score)), 0.2) <= 1) == promises


def test_answers_of_equal_confidence_are_judged_together():
    assert fit_threshold(np.full(100, 0.9), np.repeat([1.0, 0.0], 50), 0.2) > 1
