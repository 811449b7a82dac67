"""The quality gate's checks that need no label."""

import numpy as np
import pytest

from mavex.core.records import Question
from mavex.evaluation.gates.catalogue import judge_catalogue
from mavex.evaluation.gates.floors import judge_floors
from mavex.evaluation.gates.quality import Scored
from mavex.method.catalogue.listing import IndexedDocument, IndexedItem, Listing, Trial
from mavex.method.gate_settings import QualitySettings


def listing(items=20, passages=10, mistaken=0, prefix="item"):
    names = [f"{prefix} {number}" for number in range(items)]
    documents = tuple(IndexedDocument(f"{name}.md", f"{name} {passages}", passages, ()) for name in names)
    held = tuple(IndexedItem(name, (place,), ("a", "b")) for place, name in enumerate(names))
    trials = tuple(Trial(name, "a", "other" if place < mistaken else name) for place, name in enumerate(names))
    return Listing(1, held, documents, (), {}, {}, trials)


@pytest.mark.parametrize(
    ("new", "objections"),
    [
        (listing(items=19), {}),
        (listing(items=30, mistaken=1), {}),
        (listing(items=10), {"removed": "inconclusive"}),
        (listing(passages=5), {"removed": "inconclusive"}),
        (listing(items=40, passages=5), {"removed": "inconclusive"}),
        (listing(prefix="other"), {"removed": "inconclusive"}),
        (listing(mistaken=8), {"recognition": "refuse"}),
    ],
)
def test_a_routine_edit_passes_and_a_half_uploaded_or_confused_catalogue_does_not(new, objections):
    checks = judge_catalogue(new, listing(), removal=0.2)
    assert {check.name: check.result for check in checks if check.result != "pass"} == objections


@pytest.mark.parametrize(
    ("right", "count", "expected"),
    [(5, 30, ["refuse"] * 2), (15, 30, ["pass", "refuse"]), (25, 30, ["pass"] * 2), (0, 3, ["inconclusive"] * 2)],
)
def test_the_floors_refuse_what_is_mostly_wrong_and_ask_a_person_where_there_are_few_answers(right, count, expected):
    questions, scores = [Question("", "What?", "", "", "calibration", "own/", ("a",))] * count, np.arange(count) < right
    checks = judge_floors(questions, Scored(scores, scores, scores, np.ones(count)), QualitySettings())
    assert [check.result for check in checks] == expected
