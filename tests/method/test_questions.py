"""Questions as people type them, and seeded properties of the statement rules and the metric."""

import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mavex.api.errors import InvalidInputError
from mavex.api.limits import MAX_QUESTION_CHARACTERS, clean_question, parse_candidates, parse_question
from mavex.evaluation.metric import vqa_accuracy
from mavex.method.retrieval.phrases import question_phrases
from mavex.method.retrieval.statements import to_statement

SEEDED = settings(max_examples=200, deadline=None, derandomize=True, database=None)
CLEAN = "What does this café sell?"


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.upper(),
        CLEAN.lower(),
        CLEAN.title(),
        CLEAN[:-1],
        f" {CLEAN[:-1].upper()}.\r\n",
        CLEAN.replace(" ", "\u00a0 "),
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_however_a_question_is_typed_the_models_read_the_same(typed):
    assert clean_question(typed) == CLEAN


@pytest.mark.parametrize("question", ["Is this an LED from NASA?", 'Which "Alien" AND title:x? 🐈', "Why? Say how."])
def test_names_and_symbols_are_kept(question):
    assert clean_question(question) == question


@given(st.binary(max_size=20) | st.text(max_size=20).map(str.encode), st.sampled_from([1, 50, 1000]))
@SEEDED
def test_any_bytes_are_refused_or_give_a_question_that_the_server_accepts(content, times):
    try:
        question = parse_question(content * times)
    except InvalidInputError as error:
        assert str(error).startswith("the question ")
    else:
        assert 0 < len(clean_question(question)) <= MAX_QUESTION_CHARACTERS


@pytest.mark.parametrize("parse_tensor", [parse_question, parse_candidates])
def test_a_huge_tensor_is_refused_by_its_size(parse_tensor):
    with pytest.raises(InvalidInputError, match="1,000,000 bytes; the limit is"):
        parse_tensor(b"\xff" * 10**6)


def test_the_longest_candidates_fit_even_when_escaped():
    assert parse_candidates(json.dumps(["🐈" * 100] * 20).encode()) == ["🐈" * 100] * 20


@given(st.text(min_size=1, max_size=30).filter(str.split))
@SEEDED
def test_any_text_gives_a_statement_with_the_answer_and_a_target(parse, text):
    parsed = parse(question := clean_question(text))
    assert "zebra" in to_statement(parsed, "zebra").lower()
    start, end = question_phrases(parsed, 4)[0].span
    assert 0 <= start < end <= len(question)


ANSWER = st.sampled_from(["cat", "cats", "dog", "no", "none", "007", "two", "2", "hot dog", "ride", "riding", "café"])
VOTES = st.lists(ANSWER, min_size=1, max_size=10)


@given(ANSWER, VOTES, st.randoms(use_true_random=False))
@SEEDED
def test_a_score_depends_on_neither_the_votes_order_nor_how_the_answer_is_dressed(answer, votes, random):
    score = vqa_accuracy(answer, votes)
    assert 0 <= score <= 1
    assert vqa_accuracy(f" The {answer.upper()}.", random.sample(votes, len(votes))) == pytest.approx(score)
    assert (score > 0) >= (answer in votes)


@given(ANSWER, st.lists(ANSWER, min_size=9, max_size=9))
@SEEDED
def test_one_more_vote_for_an_answer_never_lowers_its_score(answer, votes):
    votes[0] = answer
    assert vqa_accuracy(answer, [*votes, answer]) >= vqa_accuracy(answer, [*votes, "zebra"])


@given(st.text("abs 12.,'-é", max_size=12))
@SEEDED
def test_any_answer_is_right_by_its_own_label(answer):
    assert vqa_accuracy(answer, [answer] * 10) == 1
