"""The parts of reading that need no model."""

import numpy as np
import pytest
from manuals import saved
from msgspec.structs import replace

from mavex.api.answers import Evidence, Item
from mavex.core.records import Candidate, Printed, Proposal, ReadAnswer, Reading, Recognition
from mavex.data.documents.read import read_document
from mavex.method.catalogue.passages import WORDS, split_passages
from mavex.method.conclusion import conclude
from mavex.method.defaults import ReadingWeights
from mavex.method.inquiry import Inquiry
from mavex.method.reading.completion import complete
from mavex.method.reading.kinds import Kind, kind_of, name_the_item
from mavex.method.reading.lookup import cells_of, placed_lines
from mavex.method.reading.mentions import find_mentions, whole_value
from mavex.method.recognition.printed import NameSpeller
from mavex.training.fit_reading import better_weights

WEIGHTS = ReadingWeights({"writer": 1.0, "span": 0.0}, {"writer": 1.0, "span": 0.0}, 0.6)
KINDS = {
    Kind.NAME: ["What is this?", "Which kettle is this?", "What kind of bird is it?", "What's in this photo?"],
    Kind.SIGHT: ["What colour is it?", "How many cups are in the photo?", "Is it broken?", "What is the dog doing?"],
    Kind.PRINTED: ["What is written on the lid?", "What does the label say?", "Which number is printed on it?"],
    Kind.YES_OR_NO: ["Is it safe in a dishwasher?", "Can I use it outdoors or not?"],
    Kind.FACT: [
        "What colour are its eggs?",
        "What does the bird in this photo eat?",
        "How many eggs does the bird in the photo lay?",
        "What is the resolution of the image?",
        "What voltage is this?",
        "What is this made of?",
        "Is it steel or plastic?",
        "Can you tell me its weight?",
        "What does the manual say about descaling?",
    ],
}


@pytest.mark.parametrize(("kind", "question"), [(kind, one) for kind, questions in KINDS.items() for one in questions])
def test_a_question_goes_to_where_its_answer_is(kind, question):
    assert kind_of(question) is kind


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Can this boil this much?", r"Can the K\1 boil this much?"),
        ("Who makes these devices?", r"Who makes the K\1?"),
        ("What does this button do?", r"What does the K\1 button do?"),
        ("Does it eat thistles?", "Does it eat thistles?"),
    ],
)
def test_the_readers_are_told_which_item_is_meant(question, named):
    assert name_the_item(question, r"K\1") == named


@pytest.mark.parametrize(
    ("text", "marked", "whole"),
    [
        ("Keep it above -18 °C always.", "18", "-18 °C"),
        ("It takes 3.3V at most.", "3V", "3.3V"),
        ("Add 1½ cups, then stir.", "1", "1½"),
        ("It sees 80° wide.", "80", "80°"),
        ("The range is 3-5 V.", "5", "5 V"),
        ("Put 2 in the box.", "2", "2"),
        ("It is steel (brushed).", "steel (brushed", "steel (brushed)"),
    ],
)
def test_an_answer_keeps_its_sign_its_digits_and_its_unit(text, marked, whole):
    start = text.index(marked)
    assert text[slice(*whole_value(text, start, start + len(marked)))] == whole


@pytest.mark.parametrize(
    ("answer", "found"), [("18 °C", False), ("-18°c", True), ("5 V", False), ("1.5V", True), ("K2", False), ("", False)]
)
def test_an_answer_is_not_found_inside_another_value(answer, found):
    assert bool(find_mentions(answer, ["The K20 works at -18 °C on 1.5 V."])) is found


def test_passages_are_short_keep_their_headings_and_cite_each_sentence(tmp_path):
    lines = [f"Step {number} takes a little while to do." for number in range(20)]
    path = saved(tmp_path / "a.md", "# Kettle\n\n## Descaling\n\n" + "\n\n".join(lines))
    passages = list(split_passages(read_document(path)))
    assert all(one.lead == "Kettle > Descaling: " and len(one.text.split()) <= WORDS + 3 for one in passages)
    cited = [(one.text[start:end].strip(), one.place_of(end - 1)) for one in passages for start, end in one.sentences]
    assert cited == [(line, f"line={5 + 2 * number}") for number, line in enumerate(lines)]


def test_the_row_that_the_question_names_gives_its_other_cells():
    rows = [f"Size: {size}; Speed: {speed}; Noise: {noise} dB." for size, speed, noise in ((1, 2, 40), (2, 1, 35))]
    cells = [cell for row in rows for cell in cells_of("What noise does size 2 make at speed 1?", row)]
    assert max(cells, key=lambda cell: cell.named).value == "35 dB"
    assert not list(cells_of("What noise?", "Note: it is quiet."))


def test_printed_lines_are_found_by_their_side_and_by_their_neighbours():
    lines = [Printed(text, (at / 4, 0.4, at / 4 + 0.1, 0.5)) for at, text in enumerate(("OFF", "LOW", "MID", "MAX"))]
    for question, expected in {"What is on the left?": "OFF", "What is between LOW and MAX?": "MID"}.items():
        placed = placed_lines(question, lines)
        assert max(placed, key=placed.get) == expected


def test_a_misread_part_number_still_spells_its_item():
    assert NameSpeller(["Kettle KX100", "Kettle KX250", "Toaster"]).score(["kettle", "KX1O"]).argmax() == 0


def inquiry(item=0.99, writer=3.0, about_item=True, question="How much does it hold?"):
    cited = (Evidence("documents", "It holds 2 litres.", "a.md#line=1", 1.0),)
    signals = {"writer": np.array([writer]), "span": np.zeros(1)}
    reading = Reading((ReadAnswer("2 litres", "documents", -0.1, cited, about_item),), signals, cited)
    return Inquiry(question, recognition=Recognition(one := Item("K2", item), (one,), ()), reading=reading)


@pytest.mark.parametrize(
    ("asked", "doubt"),
    [
        (inquiry(), None),
        (inquiry(item=0.3), "unknown_item"),
        (inquiry(item=0.3, about_item=False), None),
        (inquiry(writer=-3), "not_in_documents"),
        (inquiry(writer=0), "unsure"),
    ],
)
def test_an_answer_is_confident_or_names_its_doubt(asked, doubt):
    answer = conclude(asked, None, WEIGHTS, "1")
    assert (answer.answer, answer.confident, answer.doubt) == ("2 litres", doubt is None, doubt)


def test_with_no_catalogue_another_manual_that_fits_the_question_takes_the_confidence_away():
    alone = replace(inquiry(), recognition=Recognition(None, (), ()))
    passages = (*alone.reading.passages, Evidence("documents", "It holds 3 litres.", "b.md#line=1", 0.9))
    assert conclude(alone, None, WEIGHTS, "1").confident
    rivalled = replace(alone, reading=replace(alone.reading, passages=passages))
    assert conclude(rivalled, None, WEIGHTS, "1").doubt == "unsure"


@pytest.mark.parametrize(("question", "doubt"), [("Who made it?", "not_in_documents"), ("What colour is it?", None)])
def test_a_generator_is_trusted_on_what_it_sees_and_never_on_a_fact(question, doubt):
    certain = Proposal(question, (Candidate("red", {"blip": 0.0}),), None)
    answer = conclude(replace(inquiry(question=question), reading=None, proposal=certain), None, WEIGHTS, "1")
    assert (answer.answer, answer.confident, answer.doubt) == ("red", doubt is None, doubt)


@pytest.mark.parametrize(("writer", "expected"), [(3, ("2 litres", None)), (-1, ("tea", "not_in_documents"))])
def test_a_linked_article_gives_way_to_a_likelier_guess_unless_it_is_sure(writer, expected):
    asked = inquiry(writer=writer)
    guess = Proposal(asked.question, (Candidate("tea", {"blip": 0.0}),), None)
    asked = replace(asked, recognition=replace(asked.recognition, linked=True), proposal=guess)
    answer = conclude(asked, None, WEIGHTS, "1")
    assert (answer.answer, answer.doubt, answer.question_evidence) == (*expected, asked.reading.passages)


def test_labels_move_the_weights_only_where_the_calibration_split_agrees():
    def examples(right, count=40):
        return [{"writer": np.array([1.0, 0]), "span": np.array([0, 1.0])}] * count, [np.eye(2)[right]] * count

    fitted = better_weights(WEIGHTS, examples(1), examples(1))
    assert fitted.ranking["span"] > fitted.ranking["writer"]
    assert better_weights(WEIGHTS, examples(1), examples(0)) == WEIGHTS
    assert better_weights(WEIGHTS, examples(1), examples(1, count=3)) == WEIGHTS


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("It comes in red, dark blue, and green.", "red", "red, dark blue, and green"),
        ("It is red, which is bright and cheerful.", "red", "red"),
        ("It lives in woods, feeding on nuts and bark.", "woods", "woods"),
        ("It takes 5 V, 9 V and 12 V.", "5 V", "5 V"),
        ("It draws 20 mA @ 3.3 V.", "20 mA @ 3.3 V", "20 mA"),
        ("Write to 24help@example.org.", "24help@example.org", "24help@example.org"),
    ],
)
def test_an_answer_is_a_whole_list_and_has_no_condition_tacked_on(text, span, expected):
    assert complete(text, text.index(span), text.index(span) + len(span)) == expected
