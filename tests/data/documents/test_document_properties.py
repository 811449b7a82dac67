"""Generated manuals, in every format: nothing is lost or changed, and a value stays with its row and its column."""

import re
from collections import Counter
from itertools import chain

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from manuals import RULES, WRITERS, facts, texts, write_pdf

from mavex.method.knowledge.documents import MAX_WORDS

# Shrinking a failure would write and read thousands of files.
SEEDED = settings(deadline=None, derandomize=True, database=None, max_examples=15, phases=[Phase.generate])
# Hypothesis mixes the constants of loaded modules into text and integers, so those would depend on the other tests.
NAME = st.lists(st.sampled_from("bdklmnrstaeiou"), min_size=3, max_size=9).map("".join)
NUMBER = st.sampled_from(range(10_000))
SHAPES = "-{}.{} ±{}/{} <{},{} >{}-{} {}*{}*7 {}x{} ~{}.{}% 0x{}{} {}³ {}½ {}.{}µA {}mΩ {}°C ${}.{} 00{}"
VALUE = st.builds(str.format, st.sampled_from(SHAPES.split()), NUMBER, NUMBER)
WORD = NAME | VALUE | st.sampled_from("approx. e.g. No. café R&D <Reset> V+ C# I²C a_b_c (max) it's 5\" A4".split())
SENTENCE = st.builds(
    lambda first, rest: " ".join([first.title(), *rest, "here."]), NAME, st.lists(WORD, min_size=2, max_size=25)
)
PARAGRAPHS = st.lists(st.lists(SENTENCE, min_size=1, max_size=8).map(" ".join), min_size=1, max_size=3)


@st.composite
def tables(draw):
    names = [name.title() for name in draw(st.lists(NAME, min_size=8, max_size=8, unique=True))]
    width, height = draw(st.integers(3, 4)), draw(st.integers(2, 4))
    return [names[:width], *([name, *(draw(VALUE) for _ in range(width - 1))] for name in names[4 : 4 + height])]


def manuals(table):
    return st.lists(st.tuples(NAME.map(lambda name: f"About {name}"), PARAGRAPHS, table), min_size=1, max_size=3)


def check(path, manual):
    alone, placed = texts(path, rewrite=False), texts(path)
    written = [text for heading, paragraphs, table in manual for text in (heading, *paragraphs, *chain(*table or []))]
    assert not words(written) - words(alone)
    assert words(alone).keys() - words(written).keys() <= {"Tip"}
    assert max(len(text.split()) for text in placed) <= MAX_WORDS
    for _, _, table in manual:
        for row in (table or [])[1:]:
            assert "; ".join(f"{column}: {value}" for column, value in zip(table[0], row, strict=True)) in alone


def words(passages):
    return Counter(word.rstrip(":;") for text in passages for word in text.split())


@pytest.mark.parametrize("suffix", WRITERS)
@given(manuals(st.none() | tables()))
@SEEDED
def test_no_word_or_number_is_lost_or_changed_in_any_format(tmp_path_factory, suffix, manual):
    check(WRITERS[suffix](tmp_path_factory.getbasetemp() / f"manual.{suffix}", manual), manual)


@pytest.mark.parametrize("rules", RULES)
@given(manuals(tables()))
@SEEDED
def test_a_pdfs_table_keeps_its_rows_and_columns_however_it_is_ruled(tmp_path_factory, rules, manual):
    check(write_pdf(tmp_path_factory.getbasetemp() / "manual.pdf", manual, rules=rules), manual)


@given(st.lists(PARAGRAPHS, min_size=2, max_size=3), st.integers(1, 3))
@settings(SEEDED, max_examples=12)
def test_a_pdf_is_read_column_by_column_and_without_its_running_text(tmp_path_factory, sections, columns):
    manual = [
        (f"Part {at}", [f"Text {at * at} {text}" for text in paragraphs * 2], None)
        for at, paragraphs in enumerate(sections * 6)
    ]
    path = write_pdf(tmp_path_factory.getbasetemp() / "manual.pdf", manual, columns, running="Acme quarterly")
    read = facts(path, rewrite=False)
    said = iter(word for text, _ in read for word in text.split())
    written = [word for heading, paragraphs, _ in manual for text in (heading, *paragraphs) for word in text.split()]
    assert [at for at, word in enumerate(written) if word not in said][
        :1
    ] == []  # in order; a sentence that turns a page is said on both
    if len({place for _, place in read}) > 1:
        assert not [text for text, _ in read if re.search("Acme|Page", text)]


@given(
    st.lists(st.text("ab1.*_<>#~`[]|&-", min_size=1, max_size=5).filter(lambda word: re.search("[ab1]", word))),
    st.data(),
)
@settings(SEEDED, max_examples=100)
def test_plain_text_keeps_every_character_however_it_is_wrapped(tmp_path_factory, given_words, data):
    gaps = st.sampled_from([" ", "\n", "\n\n    ", "\r\n"])
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_text(
        "".join(w + data.draw(gaps) for w in [*given_words, "end"])
    )
    assert " ".join(texts(path, rewrite=False)).split() == [*given_words, "end"]
