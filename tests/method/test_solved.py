import gzip
import json

import numpy as np
import pytest
from msgspec.structs import replace
from synthetic import make_case

from mavex.api.errors import MavexError
from mavex.core.records import SOLVED, Candidate, Case, Question
from mavex.method.config import Config
from mavex.method.knowledge.solved import SolvedExamples, build_solved, solved_files
from mavex.method.recipe import RETRIEVAL_MODELS, Recipe
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.method.validator.cues import SolvedCues, shape

LINES = [
    {"question": "What sound does this animal make?", "image_id": 1, "direct_answers": ["meows"] * 9 + ["purr"]},
    {"question": "What noise does this animal make?", "image_id": 2, "answers": ["bark"]},
    {"question": "What covers the trunk of this tree?", "answers": ["bark"]},
    {"question": "What are they doing?", "answers": ["race"] * 10, "raw_answers": ["racing"] * 10},
]


@pytest.fixture
def encoder(engine, models):
    return SentenceEncoder(engine, models)


@pytest.fixture
def index(tmp_path, encoder):
    def build(content, name="a-train.jsonl"):
        (tmp_path / "text-only").mkdir(exist_ok=True)
        (tmp_path / "text-only" / name).write_bytes(content)
        build_solved(tmp_path, solved_files(tmp_path), encoder)
        return SolvedExamples(tmp_path)

    return build


@pytest.fixture
def consult(encoder):
    def run(examples, question, answers, image_id=None):
        case = make_case(np.random.default_rng(0), answers=len(answers))
        candidates = tuple(Candidate(answer, {"blip": -1}) for answer in answers)
        proposal = replace(case.proposal, question=question, candidates=candidates)
        knowledge = replace(case.knowledge, question_vector=encoder.embed([question])[0].sentence)
        (found,) = examples.consult([Case(proposal, knowledge)], [image_id])
        return np.transpose([*SolvedCues().read(found).values()]), [
            known.findings[SOLVED].evidence for known in found.knowledge.candidates
        ]

    return run


def lines(entries, end="\n"):
    return "".join(json.dumps(entry) + end for entry in entries).encode()


def test_an_answer_is_supported_by_the_closest_questions_that_have_it(index, consult):
    cues, evidence = consult(index(lines(LINES)), LINES[0]["question"], ["Meow", "purr", "bark", "racing", "moo"])
    assert [item.text for item in evidence[2]] == [f"{line['question']} Answer: bark" for line in LINES[1:3]]
    assert (evidence[0][0].reference, evidence[4]) == ("text-only/a-train.jsonl#line=1", ())
    assert evidence[3][0].text.endswith("Answer: racing")
    assert cues[:2, 1] == pytest.approx([1, 0.3], abs=0.01)
    assert cues[0, 0] > cues[1, 0] > cues[3, 0] >= cues[4, 0] == 0
    assert cues[:, 2] == pytest.approx(np.log1p([1, 0.3, 2, 1, 0]))


def test_an_example_does_not_count_for_an_answer_with_another_sign_or_unit(index, consult):
    examples = index(lines([{"question": "How cold is it inside?", "answers": ["-18 °C"]}]))
    _, evidence = consult(examples, "How cold is it?", ["18 °C", "-18 °F", "-18 degrees Celsius"])
    assert [len(found) for found in evidence] == [0, 0, 1]


def test_examples_about_the_questions_own_photo_count_as_absent(index, consult):
    asked = LINES[0]["question"], ["meow", "bark"]
    cues, evidence = consult(index(lines(LINES)), *asked, image_id=1)
    assert evidence[0] == ()
    assert cues == pytest.approx(consult(index(lines(LINES[1:])), *asked)[0], abs=0.01)
    assert consult(index(lines(LINES[:1])), *asked, image_id=1)[0].tolist() == [[0, 0, 0]] * 2


def test_a_labelled_question_does_not_read_its_copy_that_names_no_photo(index, consult):
    asked = index(lines(LINES)), "what are they doing", ["racing"]
    assert (len(consult(*asked)[1][0]), len(consult(*asked, image_id=7)[1][0])) == (1, 0)


def test_a_compressed_file_saved_on_windows_reads_the_same_and_test_labels_are_never_read(index, consult, tmp_path):
    asked = "What sound is this?", ["meow", "bark"]
    clean = consult(index(lines(LINES)), *asked)[0]
    (tmp_path / "text-only" / "a-train.jsonl").rename(tmp_path / "text-only" / "a-val.jsonl")
    saved = gzip.compress(b"\xef\xbb\xbf" + lines(LINES, "\r\n\r\n"))
    assert consult(index(saved, "a-train.jsonl.gz"), *asked)[0] == pytest.approx(clean)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a-train.jsonl", lines([LINES[0], {"question": "Why?"}]), "line 2: give `answers`"),
        ("a-train.jsonl", lines([{"answers": ["a"]}]), "line 1: .*`question`"),
        ("a-train.jsonl", b"\n", "no solved example"),
        ("a-train.jsonl.gz", gzip.compress(lines(LINES))[:-20], "not a whole gzip file"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(index, name, content, message):
    with pytest.raises(MavexError, match=f"{name}.*{message}|{message}.*{name}"):
        index(content, name)


def test_new_solved_examples_leave_stored_retrieval_valid():
    recipe = Recipe(Config(), "p", dict.fromkeys(("blip", "smolvlm", *RETRIEVAL_MODELS), "m"), {"wikipedia": "a"})
    question = Question("1", "Why?", "a.jpg", "0", "train", "aokvqa/train", ("a",))
    same, other = (replace(recipe, snapshot=recipe.snapshot | {source: "b"}) for source in (SOLVED, "wikipedia"))
    assert recipe.knowledge_key(question) == same.knowledge_key(question) != other.knowledge_key(question)


@pytest.mark.parametrize(
    ("question", "answer", "cue"),
    [
        ("What kind of dogs are these?", "dog", 0),
        ("Is this a cat or a dog?", "Dog.", 1),
        ("What kind of dog is this?", "sheep dog", 2),
        ("Is this a cat or a dog?", "yes", 3),
        ("Which company owns it?", "can't tell", 4),
        ("Which brand is it?", "None", 4),
        ("Is this a café or a bar?", "cafe\u0301", 1),
        ("Is this a cat?", "no", None),
        ("What is on the desk?", "notebook", None),
    ],
)
def test_the_shape_of_an_answer(question, answer, cue):
    assert [*shape(question, answer).values()] == [place == cue for place in range(5)]
