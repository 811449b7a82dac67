import json
import re
import shutil
from collections import Counter

import pytest

from mavex.api.errors import MavexError
from mavex.data.ingest import cap, read_rows
from mavex.data.validation import validate

TRAIN = "aokvqa/aokvqa_v1p0_train.json"
FIRST_PHOTO, TEST_PHOTO = (
    "aokvqa/images/train2017/000000000000.jpg",
    "okvqa/images/val2014/COCO_val2014_000000000007.jpg",
)


def edit(data, change):
    rows = json.loads((data / TRAIN).read_text())
    change(rows)
    (data / TRAIN).write_text(json.dumps(rows))


def faults(data):
    with pytest.raises(MavexError) as raised:
        validate(read_rows(data), data / "docs")
    assert (data / "docs" / "index.html").exists()
    return " ".join(str(raised.value).split())


def test_clean_data_passes_with_data_docs(starter):
    questions = validate(read_rows(starter), starter / "docs")
    assert Counter(question.split for question in questions) == {"train": 8, "calibration": 6, "test": 3}
    assert "Data Docs" in (starter / "docs" / "index.html").read_text()


def test_no_rows_stop_the_run(tmp_path):
    assert "there are no questions" in faults(tmp_path)


def test_an_empty_split_stops_the_run(starter):
    edit(starter, list.clear)
    assert "the train split has no questions" in faults(starter)


def test_a_column_missing_everywhere_is_named(starter):
    shutil.rmtree(starter / "okvqa")
    (starter / "aokvqa" / "aokvqa_v1p0_val.json").unlink()
    edit(starter, lambda rows: [row.pop("direct_answers") for row in rows])
    assert "the column answers is missing" in faults(starter)


def test_all_faults_are_reported_at_once_by_row(starter):
    def spoil(rows):
        rows[1]["question_id"] = rows[0]["question_id"]
        del rows[2]["question"]
        rows[3]["question"] = "  "
        rows[4]["image_id"] = 999
        rows[5]["direct_answers"] = []

    edit(starter, spoil)
    (starter / TEST_PHOTO).write_bytes((starter / TEST_PHOTO).read_bytes()[:2000])
    message = faults(starter)
    assert f"duplicate question_id: {TRAIN} row 1 (0) {TRAIN} row 2 (0)" in message
    assert f"no question: {TRAIN} row 3 " in message
    assert f"{TRAIN} row 4 (the question is empty)" in message
    assert (
        f"{TRAIN} row 5 (cannot read the photo {starter}/aokvqa/images/train2017/000000000999.jpg: No such" in message
    )
    assert f"no answers: {TRAIN} row 6 " in message
    assert f"val2014_questions.json row 1 ({starter / TEST_PHOTO}: the photo cannot be decoded" in message


def test_a_test_photo_under_another_id_stops_the_run(starter):
    shutil.copyfile(starter / TEST_PHOTO, starter / FIRST_PHOTO)
    assert f"photo shared with the test split: {TRAIN} row 1 (okvqa/OpenEnded" in faults(starter)


def test_a_test_photos_id_in_another_encoding_stops_the_run(starter):
    edit(starter, lambda rows: rows[0].update(image_id=7))
    shutil.copyfile(starter / FIRST_PHOTO, starter / FIRST_PHOTO.replace("0.jpg", "7.jpg"))
    assert f"photo shared with the test split: {TRAIN} row 1 " in faults(starter)


def test_users_text_stays_text_in_data_docs(starter):
    edit(starter, lambda rows: [row.update(question_id="<script>alert(1)</script>") for row in rows[:2]])
    faults(starter)
    pages = "".join(page.read_text() for page in (starter / "docs").rglob("*.html"))
    assert "alert(1)" in pages
    assert "<script>alert(1)" not in pages


def test_a_byte_order_mark_changes_nothing(starter):
    clean = read_rows(starter)
    (starter / TRAIN).write_text((starter / TRAIN).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_rows(starter) == clean


def test_a_value_of_the_wrong_type_is_located_and_hides_no_other_files_fault(starter):
    edit(starter, lambda rows: rows[2].update(direct_answers="cat"))
    (starter / TEST_PHOTO).unlink()
    assert re.search(r"train\.json: .*\$\[2\]\.direct_answers.* missing or undecodable photo", faults(starter))


def test_a_higher_limit_only_adds_questions(starter):
    rows = read_rows(starter)
    assert Counter(row.split for row in cap(rows, 4)) == {"train": 4, "calibration": 4, "test": 3}
    assert set(cap(rows, 2)) < set(cap(rows[::-1], 4))


def test_the_real_data_is_valid(real_data, tmp_path):
    questions = validate(read_rows(real_data), tmp_path)
    assert Counter(question.split for question in questions) == {"train": 2265, "calibration": 465, "test": 766}
