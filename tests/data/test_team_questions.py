import csv
import io
import json
import shutil
from collections import Counter
from unicodedata import normalize

import openpyxl
import pytest
from commands import mavex
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mavex.api.errors import MavexError
from mavex.data.ingest import read_rows
from mavex.data.sheet import read_sheet
from mavex.data.splits import assign_splits
from mavex.data.validation import validate
from mavex.evaluation.metric import soft_score
from mavex.storage.home import Home
from mavex.training.check import check_folder

SEEDED = settings(deadline=None, derandomize=True, database=None)
ANSWERS = ["no", "None", "NA", "007", "1990", "1.50", "café"]
CLEAN = "image,question,answer\n" + "".join(f"{n}.png,What's in it?,{answer}\n" for n, answer in enumerate(ANSWERS))


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "data [1]" / "photos").mkdir(parents=True)
    for number in range(8):
        Image.new("L", (2, 2), number).save(folder / f"{number}.png")
    (folder.parent / "manuals").mkdir()
    (folder.parent / "manuals" / "kettle.txt").write_text("Descale it monthly.")
    return folder.parent


def read(data, text, name="questions.csv"):
    (data / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_rows(data)


def content(rows):
    return [(row.id, row.photo, row.question, row.answers, row.split, row.fault) for row in rows]


def test_answers_stay_text_and_every_split_gets_a_photo(data, tmp_path):
    questions = validate(read(data, CLEAN), tmp_path / "docs")
    assert [question.answers for question in questions] == [(answer,) for answer in ANSWERS]
    assert {question.split for question in questions} == {"train", "calibration", "test"}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.replace("image,question,answer", "Photo,QUESTION,Answer 1"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Our questions\n\n" + CLEAN,
        "Our questions,,\n,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n3", "\nimage,question,answer\n3").replace("\n1", "\nphotos\\1"),
    ],
)
def test_a_table_as_people_save_it_equals_the_clean_one(data, saved):
    assert content(read(data, saved)) == content(read(data, CLEAN))


def test_a_workbook_equals_the_table_and_a_sheets_name_may_give_the_split(data):
    clean, book = read(data, CLEAN), openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Ours")
    for row in (["Our questions"], [], *csv.reader(io.StringIO(CLEAN))):
        sheet.append(row)
    for cell, value, number_format in (("C7", 7, "000"), ("C8", 1990, "General"), ("C9", 1.5, "0.00")):
        sheet[cell], sheet[cell].number_format = value, number_format
    sheet.column_dimensions["A"].hidden = True
    book.save(data / "questions.xlsx")
    assert read_rows(data) == clean  # the table that was saved from it is read in its place
    (data / "questions.csv").unlink()
    assert content(read_rows(data)) == content(clean)
    for row in (["photo", "question", "answer"], ["7.png", "Why?", "a"]):
        (book["Test"] if "Test" in book else book.create_sheet("Test")).append(row)
    book.save(data / "questions.xlsx")
    last = read_rows(data)[-1]
    assert (last.place, last.split) == ("questions.xlsx sheet Test row 2", "test")


def test_json_lines_equal_the_table_and_numbers_keep_their_spelling(data):
    clean = read(data, CLEAN)
    (data / "questions.csv").unlink()
    lines = "".join(json.dumps(row) + "\n" for row in csv.DictReader(io.StringIO(CLEAN)))
    numbers = lines.replace('"1990"', "1990").replace('"1.50"', "[1.50]")
    assert content(read(data, numbers, "questions.jsonl")) == content(clean)


@pytest.mark.parametrize(
    "table",
    [
        "image,question,answers\n0.png,Why?,red | 007",
        "image,question,answer\n0.png,Why?,red|007",
        "image,question,answers\n0.png,Why?,red; 007",
        """image,question,answers\n0.png,Why?,"['red', '007']\"""",
        "image,question,answers\n0.png,Why?,['red' '007']",
        'image,question,answers\n0.png,Why?,"[""r\\u0065d"", 007]"',
        "image,question,answer_1,answer_2,answer_3\n0.png,Why?,red,007,",
        "image,question,answer,answer\n0.png,Why?,red,007",
        "image,question,answer\n0.png,Why?,red\n0.png,Why?,007",
    ],
)
def test_a_question_may_have_several_answers(data, table):
    assert [row.answers for row in read(data, table)] == [("red", "007")]


def test_distinct_answers_are_all_right_and_repeated_ones_are_votes(data, tmp_path):
    rows = read(data, "image,question,answers\n0.png,Why?,a|b|c|d|e\n1.png,Why?,b|b|b|b|e")
    accepted, voted = validate(rows, tmp_path / "docs", [])
    assert [soft_score("e", accepted), soft_score("b", voted), soft_score("e", voted) < 0.3] == [1, 1, True]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("questions.csv", CLEAN.encode("cp1252"), "is not UTF-8 (line 8)"),
        ("questions.csv", CLEAN.replace("question", "query"), "no header with the columns image and question"),
        ("questions.csv", CLEAN.replace("3.png,", '3.png,"'), "quotation mark"),
        ("questions.csv", "", "no header"),
        ("questions-out.csv", "image,question,answer,confident,release\n0.png,Why?,a,true,1", "holds predictions"),
        ("Questions.xlsx", "PK", "is damaged"),
        ("Questions.ods", "PK", "is not an .xlsx, .csv"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(data, name, text, message):
    (row,) = read(data, text, name)
    assert name in row.fault
    assert message in row.fault


def test_given_splits_hold_and_calibration_is_drawn_from_training(data):
    header = "id,image,question,answer,split\n"
    read(data, header + "".join(f"{n},{n}.png,Why?,a,\n" for n in range(6)), "train.csv")
    read(data, header + "0,6.png,Why?,a,\n", "test.csv")
    rows = read(data, header + "0,7.png,Why?,a,Test\n1,7.png,How?,a,\n")
    assert len({row.id for row in rows}) == 9
    assert {row.photo[-5] for row in rows if row.split == "test"} == {"6", "7"}
    assert [row.split for row in rows[:3]] == ["test"] * 3
    assert {row.split for row in rows[3:]} == {"train", "calibration"}


def test_a_copy_of_a_photo_is_the_same_photo(data):
    shutil.copy(data / "photos" / "0.png", data / "copy.png")
    first, *_, copy = read(data, CLEAN + "copy.png,Why?,a\n")
    assert (first.image_id, first.split) == (copy.image_id, copy.split)


@pytest.mark.parametrize(("named", "saved"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_photo_is_found_however_its_accents_were_saved(data, named, saved):
    (folder := data / "photos" / normalize(named, "été")).mkdir()
    (photo := folder / normalize(saved, "crème")).mkdir()
    photo = (data / "photos" / "0.png").rename(photo / normalize(saved, "café.png"))
    (row,) = read(data, normalize(named, "image,question,answer\nété/crème/café.png,Why?,a"))
    assert row.photo == str(photo)


def test_views_that_share_an_image_id_share_a_split_and_stay_two_questions(data):
    rows = read(data, "image,question,answer,image_id\n" + "".join(f"{n}.png,Why?,a,{n // 2}\n" for n in range(8)))
    assert len({row.id for row in rows}) == 8
    assert [row.split for row in rows[::2]] == [row.split for row in rows[1::2]]


def test_splits_are_about_70_15_15_and_more_photos_move_none():
    few, many = (assign_splits([(photo, None) for photo in range(count)]) for count in (100, 4000))
    assert many[:100] == few
    shares = {split: count / 4000 for split, count in Counter(many).items()}
    assert shares == pytest.approx({"train": 0.7, "calibration": 0.15, "test": 0.15}, abs=0.02)


@given(st.lists(st.integers(0, 500), min_size=3, max_size=9).filter(lambda photos: len(set(photos)) > 2))
@SEEDED
def test_three_photos_fill_the_splits_in_any_order_and_none_is_in_two(photos):
    splits = assign_splits([(photo, None) for photo in photos])
    assert len(set(splits)) == 3
    assert len(set(zip(photos, splits, strict=True))) == len(set(photos))
    assert assign_splits([(photo, None) for photo in photos[::-1]]) == splits[::-1]


CELL = st.text("ab0 ,;|'\"#\\é🐈", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from([0, 1]))
@settings(SEEDED, max_examples=150)
def test_any_table_is_read_exactly_or_refused_and_quoting_every_cell_settles_it(tmp_path_factory, rows, sep, quoting):
    with (path := tmp_path_factory.getbasetemp() / "any.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=sep, quoting=quoting).writerows([("image", "question"), *rows])
    try:
        assert [(record.text("image"), record.text("question")) for record in read_sheet(path)] == rows
    except MavexError:
        assert quoting != csv.QUOTE_ALL


@given(st.text("{}[]\":,'u\n\\ 1aé\0", max_size=30), st.sampled_from(["image,question,answers\n", '{"answers":']))
@SEEDED
def test_any_text_gives_rows_or_faults(tmp_path_factory, text, start):
    rows = read(tmp_path_factory.mktemp("any"), start + text, "questions" + (".jsonl" if "{" in start else ".csv"))
    assert all(row.fault or row.dataset.startswith("own/") for row in rows)


def test_check_lists_every_problem_by_file_and_row(data, tmp_path):
    missing = "".join(f"gone{n}.png,Why?,a\n" for n in range(12))
    read(data, f"Title\n\n{CLEAN}\n7.png,Red, or blue?,red\n7.png,,a\n7.png,Why?,\n{missing}")
    read(data, '{"image": "1.png", "question": "How?", "answer": "a", "split": "later"}\n{oops\n', "questions-2.jsonl")
    (data / "manuals" / "toaster.pdf").touch()
    (data / "manuals" / "oven.md").write_bytes(b"caf\xe9")
    (data / "conceptnet").mkdir()
    (data / "conceptnet" / "a.csv").write_text("a,b\nc,d\n")
    (data / "image-pool").mkdir()
    (data / "image-pool" / "empty.jpg").touch()
    (data / "notes").mkdir()
    said = " ".join(mavex(Home(tmp_path), "data", "check", data, expect=1).stdout.split())
    for problem in (
        "questions.csv row 12: the row has more cells than the header",
        "no question: questions.csv row 13 ",
        "no answers: questions.csv row 14 ",
        f"questions.csv row 26 (cannot read the photo {data}/gone11.png",
        "questions-2.jsonl row 1: the split is 'later'",
        "questions-2.jsonl row 2: the line is not a JSON object",
        "toaster.pdf has no text",
        "oven.md is not UTF-8 (line 1)",
        "a.csv line 1: expected five",
        "a.csv line 2: expected five",
        "empty.jpg: the photo is not a JPEG",
        "Not read: notes ",
    ):
        assert problem in said


def test_check_counts_what_a_valid_folder_holds(starter, tmp_path):
    check = check_folder(starter, tmp_path / "docs")
    assert (check.problems, check.unused) == ([], [])
    assert check.questions == {"train": 8, "calibration": 6, "test": 3}
    assert check.knowledge.items() >= {"conceptnet": 24, "images": 5, "solved": 6}.items()


def test_check_says_where_there_is_no_knowledge(data, tmp_path):
    read(data, CLEAN)
    (data / "manuals").rename(data / "guides")
    check = check_folder(data, tmp_path / "docs")
    assert ([problem.fault[:21] for problem in check.problems], check.unused) == (["there is no knowledge"], ["guides"])
