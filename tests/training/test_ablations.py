import numpy as np
import pytest
import torch
from msgspec.structs import replace
from small_models import write_config
from synthetic import make_case
from tiny_models import tiny

from mavex.core.records import SOURCES, in_split
from mavex.data.ingest import read_rows
from mavex.data.validation import validate
from mavex.evaluation.report_page import render_page
from mavex.method.config import load_config
from mavex.method.validator.batch import collate
from mavex.method.validator.controls import keep_sources, swap_sources
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.embedding import Mean
from mavex.method.validator.loss import validation_loss
from mavex.method.validator.model import Validator
from mavex.method.validator.settings import TrainingSettings
from mavex.training import fit
from mavex.training.ablations import run_ablations
from mavex.training.evaluate import evaluate_release
from mavex.training.prepare import fetch_models, index_knowledge

PHOTOS = list("aabcccd")


@pytest.fixture
def cases():
    random = np.random.default_rng(0)
    return [make_case(random, answers=2 + place % 3, phrases=1 + place % 2) for place in range(len(PHOTOS))]


def findings(case, source):
    return [owner.findings[source] for owner in (*case.knowledge.phrases, *case.knowledge.candidates)]


def test_a_source_that_is_left_out_finds_nothing(cases):
    (kept,) = keep_sources(cases[:1], ["conceptnet"])
    assert not any(len(one.features) or one.evidence for one in findings(kept, "wikipedia") + findings(kept, "images"))
    assert list(map(id, findings(kept, "conceptnet"))) == list(map(id, findings(cases[0], "conceptnet")))


def test_swapped_evidence_is_all_from_one_question_about_another_photo(cases):
    owners = {id(one): place for place, case in enumerate(cases) for name in SOURCES for one in findings(case, name)}
    donors = []
    for place, swapped in enumerate(swap_sources(cases, PHOTOS, ["wikipedia", "images"])):
        (donor,) = {owners[id(one)] for one in findings(swapped, "wikipedia") + findings(swapped, "images")}
        donors.append(donor)
        assert PHOTOS[donor] != PHOTOS[place]
        assert {owners[id(one)] for one in findings(swapped, "conceptnet")} == {place}
        assert swapped.proposal is cases[place].proposal
    assert sorted(donors) == list(range(len(cases)))


def test_questions_about_one_photo_still_swap(cases):
    for case, swapped in zip(cases, swap_sources(cases, ["a"] * len(cases), SOURCES), strict=True):
        assert findings(swapped, "images")[0] is not findings(case, "images")[0]


def test_mean_pooling_leaves_out_padding():
    keys, mask = torch.tensor([[[1.0], [3], [9]], [[9], [9], [9]]]), torch.tensor([[1, 1, 0], [0, 0, 0]]).bool()
    assert Mean()(keys[:, 0], keys, mask).tolist() == [[2], [0]]


def test_without_validation_there_is_no_j_and_no_loss_for_it(cases):
    logits = Validator(Dimensions.of(cases[0]), TrainingSettings(hidden=8, validation=False))(collate(cases))
    assert not logits.j().any()
    assert not validation_loss(logits.validation, logits.validation_mask, torch.ones(len(cases), 4)).any()


def test_the_whole_system_among_the_ablations_is_the_release(starter, new_home, tmp_path):
    config = load_config(
        write_config(tmp_path, models=tiny(), inference={"precision": "float32"}, training={"hidden": 8, "epochs": 1})
    )
    home, questions = new_home(), validate(read_rows(starter), tmp_path / "docs")
    recipe = index_knowledge(home, fetch_models(home, config), starter)
    ablations = run_ablations(home, recipe, starter, questions, "test")

    # Eight sets of sources, swapped evidence, two poolings, no validation, two more seeds, and the verbatim index.
    assert len(list(home.training.glob("*.safetensors"))) == 15
    fit.calibrate_release(home, recipe, questions, fit.train_validator(home, recipe, questions)[0], True, tmp_path)
    report, changes = evaluate_release(home, tmp_path, in_split(questions, "test"))
    rows = {row.name: row for row in ablations}
    whole = rows["Wikipedia + ConceptNet + images + solved examples"]
    assert (whole.accuracy, whole.paper_rule) == (report.accuracy, report.paper_rule)
    assert rows["Seed 0"].lead.high == rows["Seed 0"].lead.low == 0
    assert len(rows) == 21
    page = render_page("1", replace(report, ablations=ablations), changes)
    assert all(f"<td>{name}<td>".replace("'", "&#39;") in page for name in rows)
