"""A generator and a signal from outside the package: this file, and a line of config for each."""

import msgspec
import pytest
from tiny_models import tiny

from mavex.api.answers import Evidence
from mavex.api.errors import MavexError
from mavex.core.records import in_split
from mavex.data.validation import read_questions
from mavex.method.candidates.generator import Generator, Suggestion
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.method.validator.cues import Cues
from mavex.release.answerer import Answerer
from mavex.training import fit, prepare
from mavex.training.evaluate import evaluate_release
from mavex.training.features import answer_questions, compute_cases
from mavex.training.scoring import score_release

LABEL = Evidence("documents", "The label says Zanzibar.", "label.txt#line=1", 1.0)


class LabelReader(Generator):
    """It only proposes, and has no tokens and no scores."""

    def propose(self, photo, question, known):
        return [Suggestion("Zanzibar", LABEL)]


class Cited(Cues):
    def read(self, case):
        return {"cited": [candidate.passage is not None for candidate in case.proposal.candidates]}


def config(generator, cue="test_plugins:Cited", **sections):
    given = {"candidates": {"extra_generators": [generator], "count": 20, "max_tokens": 3}, "decision": {"cues": [cue]}}
    return msgspec.convert(given | sections | {"training": {"hidden": 8, "epochs": 1}}, Config)


@pytest.fixture(autouse=True)
def installed(monkeypatch, request):
    monkeypatch.syspath_prepend(request.path.parent)


def test_a_generator_and_a_signal_from_outside_reach_the_answer_the_report_and_the_gate(new_home, starter, tmp_path):
    home, folder = new_home(), tmp_path / "release"
    # No generator of ours would say this, so only the two together can get it right.
    questions = [msgspec.structs.replace(one, answers=("Zanzibar",) * 3) for one in read_questions(home, starter)]
    settings = config("test_plugins:LabelReader", models=tiny("owlvit", "siglip"))
    recipe = prepare.index_knowledge(home, prepare.fetch_models(home, settings), starter)
    compute_cases(home, recipe, questions)
    fit.calibrate_release(home, recipe, questions, fit.train_validator(home, recipe, questions)[0], False, folder)

    answerer, held_out = Answerer(folder, "1"), in_split(questions, "calibration")
    calibration = answerer.release.calibration
    assert calibration.cues["cue/cited"] > 0
    assert calibration.confidence["cue/cited"] > 0
    for answer in answer_questions(home, folder, "1", in_split(questions, "test")):
        best, *others = answer.candidates
        assert (answer.answer, best.origin, best.evidence[0]) == ("Zanzibar", "documents", LABEL)
        assert {candidate.origin for candidate in others} == {"photo"}
    report, _ = evaluate_release(home, folder, held_out)
    assert (report.signals["cue/cited"].mean, report.generators.mean) == (100, 0)
    gated = score_release(home, folder, held_out)
    assert gated.scores.mean() > gated.generators.mean() == 0


@pytest.mark.parametrize(
    ("name", "message"), [("absent:Reader", "install its package"), ("os:getcwd", "not a subclass")]
)
def test_a_name_that_is_no_generator_is_refused(name, message):
    with pytest.raises(MavexError, match=message):
        generator_classes(config(name).candidates)
