"""The quality gate's checks that need no label."""

import pytest

from mavex.evaluation.gates.catalogue import judge_catalogue
from mavex.method.catalogue.listing import IndexedDocument, IndexedItem, Listing, Trial


def listing(items=20, passages=10, mistaken=0, prefix="item"):
    names = [f"{prefix} {number}" for number in range(items)]
    documents = tuple(IndexedDocument(f"{name}.md", name, passages, ()) for name in names)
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
        (listing(prefix="other"), {"removed": "inconclusive"}),
        (listing(mistaken=8), {"recognition": "refuse"}),
    ],
)
def test_a_routine_edit_passes_and_a_half_uploaded_or_confused_catalogue_does_not(new, objections):
    checks = judge_catalogue(new, listing(), removal=0.2)
    assert {check.name: check.result for check in checks if check.result != "pass"} == objections
