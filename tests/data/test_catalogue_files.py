"""Which folders are items, and what is wrong with a catalogue."""

import shutil

import pytest
from manuals import saved

from mavex.api.errors import MavexError
from mavex.core.records import MADE
from mavex.core.sample_photos import starter_photo
from mavex.data.catalogue import find_catalogue
from mavex.data.ingest import read_rows
from mavex.data.starter import write_starter
from mavex.method.recipe import Parts
from mavex.training.check import check_folder
from mavex.training.survey import Survey


def items_of(data, *names):
    for name in names:
        saved(data / "catalogue" / name, "text")
    found = find_catalogue(data).items
    return {item.name: sorted(path.name for path in (*item.photos, *item.documents)) for item in found}


@pytest.mark.parametrize(
    ("names", "items"),
    [
        (["K2/a.jpg", "K2/old/v1/b.pdf", "K3/c.md"], {"K2": ["a.jpg", "b.pdf"], "K3": ["c.md"]}),
        (["K2/Photos/a.JPG", "K2/manuals/b.pdf"], {"K2": ["a.JPG", "b.pdf"]}),
        (["Kitchen/K2/a.jpg", "Kitchen/K3/b.md"], {"K2": ["a.jpg"], "K3": ["b.md"]}),
        (["Kitchen/safety.md", "Kitchen/K2/a.jpg", "all.md"], {"K2": ["a.jpg", "all.md", "safety.md"]}),
        (["K2/page.html", "K2/page_files/logo.png", "K2/.DS_Store", "K2/model.stl"], {"K2": ["page.html"]}),
        (["Kitchen/K2/a.jpg", "Garden/K2/b.jpg"], {"Garden/K2": ["b.jpg"], "Kitchen/K2": ["a.jpg"]}),
        (["Cafe\u0301/a.jpg"], {"Caf\u00e9": ["a.jpg"]}),
    ],
)
def test_items_are_found_as_people_sort_their_folders(tmp_path, names, items):
    assert items_of(tmp_path, *names) == items


def test_a_catalogue_needs_no_questions_and_gets_some_for_the_serving_gate(tmp_path):
    write_starter(tmp_path)
    survey = Survey(tmp_path)
    assert survey.parts == Parts(recognition=True, documents=True, validator=False)
    made = survey.questions(tmp_path / ".docs", None)
    assert {one.dataset for one in made} == {MADE}
    assert {"What is this?", "What colour is it?"} < {one.text for one in made}
    check = check_folder(tmp_path, tmp_path / ".docs")
    assert (check.problems, check.unused, check.knowledge["items"]) == ([], [], 3)


def test_documents_alone_are_read_and_labels_add_a_validator(tmp_path):
    saved(tmp_path / "documents" / "a.md", "It holds 2 litres.")
    assert Survey(tmp_path).parts == Parts(recognition=False, documents=True, validator=False)
    saved(tmp_path / "questions.csv", "image,question,answer\na.jpg,How much?,2 litres\n")
    assert Survey(tmp_path).parts == Parts(recognition=False, documents=True, validator=True)


def test_every_fault_of_a_catalogue_is_named_at_once(tmp_path):
    write_starter(tmp_path)
    saved(tmp_path / "catalogue" / "Espresso cup E2" / "torn.jpg", "not a photo")
    shutil.copy(starter_photo("chelsea.png"), tmp_path / "catalogue")
    saved(tmp_path / "questions.csv", "image,question,answer,item\ncatalogue/chelsea.png,Why?,[],Espresso cup E3\n")
    with pytest.raises(MavexError) as raised:
        Survey(tmp_path).questions(tmp_path / ".docs", None)
    for fault in ("torn.jpg: the photo is not a JPEG", "chelsea.png (move it into", "row 2 (Espresso cup E3)"):
        assert fault in str(raised.value)


def test_only_the_marker_says_that_a_question_has_no_answer(tmp_path):
    saved(tmp_path / "questions.csv", "image,question,answer\na.jpg,One?,[]\na.jpg,Two?,\na.jpg,Three?,[] | red\n")
    saved(tmp_path / "questions.jsonl", '{"image": "a.jpg", "question": "Four?", "answers": []}')
    (tmp_path / "questions.jsonl").rename(tmp_path / "questions-more.jsonl")
    rows = read_rows(tmp_path)
    assert {row.question: row.answers for row in rows} == {"One?": (), "Two?": None, "Four?": (), None: None}
    assert "but the row also gives one" in next(row.fault for row in rows if row.fault)
