import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mavex.core.records import LinkedObject
from mavex.method.retrieval.matching import WordVectors, match
from mavex.method.retrieval.phrases import Phrase, answer_phrase, question_phrases
from mavex.method.retrieval.pool import select_pool
from mavex.method.retrieval.queries import answer_queries, question_queries
from mavex.method.retrieval.statements import to_statement

PAPER = "Which movie featured a man in this position telling his life story to strangers?"


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        (PAPER, "forrest gump", "Forrest gump featured a man in this position telling his life story to strangers."),
        ("What sport does the man play?", "tennis", "The man plays tennis."),
        ("What is this vehicle used for?", "racing", "This vehicle is used for racing."),
        ("What kind of dog is this?", "poodle", "This is poodle."),
        ("Where was this photo taken?", "paris", "This photo was taken in paris."),
        ("Why is the man running?", "rain", "The man is running because of rain."),
        ("The purple item is for what?", "sleeping", "The purple item is for sleeping."),
        ("Is this a healthy dish?", "no", "This is not a healthy dish."),
        ("Is this a city bus or a tour bus?", "tour bus", "This is tour bus."),
        ("Name the type of plant", "ivy", "The type of plant is ivy."),
    ],
)
def test_a_question_and_an_answer_become_a_statement(parse, question, answer, statement):
    assert to_statement(parse(question), answer) == statement


WORDS = "what which how many is does was the this of for or not used man red play in why 's - ? , 🐈 name".split()


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join))
@settings(max_examples=400, deadline=None, derandomize=True, database=None)
def test_any_words_give_a_statement_with_the_answer_and_a_target(parse, question):
    parsed = parse(question)
    assert "zebra" in to_statement(parsed, "zebra").lower()
    start, end = question_phrases(parsed, 4)[0].span
    assert 0 <= start < end <= len(question)


def test_the_papers_example_gives_its_target_and_question_phrases(parse):
    phrases = question_phrases(parse(PAPER), 9)
    assert PAPER[slice(*phrases[0].span)] == "Which movie"
    assert [phrase.head for phrase in phrases] == ["movie", "man", "position", "life story", "stranger"]


def test_queries_are_grounded_in_the_linked_object():
    dog = LinkedObject("dog", "brown", (0, 0, 1, 1), 0.4)
    queries = question_queries(Phrase((0, 11), "animal", "animal", points=True), [dog], 3)
    assert [(query.text, query.narrow) for query in queries] == [("animal", False), ("dog", False), ("brown dog", True)]


def test_an_answer_is_searched_alone_and_with_the_topic(parse):
    queries = answer_queries(answer_phrase(parse("Golden Retriever")), [], "breed", 2)
    assert [query.text for query in queries] == ["golden retriever", "golden retriever breed"]


def test_mean_recall_averages_each_query_words_best_cosine(parse):
    recall = WordVectors(parse.vocab).mean_recall(["dog bicycle", "qzxv"], ["A dog.", "Qzxv rules"])
    nearest = max(parse.vocab["bicycle"].similarity(parse.vocab[word]) for word in ("a", "dog"))
    assert recall[0, 0] == pytest.approx((1 + nearest) / 2, abs=1e-5)
    assert recall[1].tolist() == [0, 1]


def test_a_sentence_that_matches_one_query_only_is_dropped():
    recall = np.array([[0.9, 0.9, 0.6], [0.7, 0.5, 0.9]])
    assert match(recall, 0.6).tolist() == [[True, False, False], [True, False, False]]


def test_the_pool_keeps_each_articles_best_for_every_statement():
    scores = np.array([[0.9, 0.1], [0.5, 0.5], [0.1, 0.9], [0.0, 0.0]])
    assert select_pool(["a", "a", "a", "b"], scores, per_article=1) == [0, 2, 3]
