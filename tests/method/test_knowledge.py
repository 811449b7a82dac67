import gzip
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mavex.api.errors import MavexError
from mavex.data.ingest import read_rows
from mavex.method.knowledge import text_index
from mavex.method.knowledge.conceptnet import ConceptNet
from mavex.method.knowledge.decontextualise import decontextualise
from mavex.method.knowledge.image_pool import PoolImage, read_listing
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.knowledge.snapshot import build_snapshot
from mavex.method.knowledge.solved import open_solved
from mavex.method.knowledge.text_index import TextIndex, build_text_index
from mavex.method.knowledge.wikipedia import Wikipedia, split_article

EDGE = '/a/[/r/UsedFor/,a,b]\t/r/UsedFor\t/c/en/tennis_racket/n\t/c/en/sport\t{"weight": 2.0}'


@pytest.mark.parametrize(
    ("title", "sentence", "alone"),
    [
        ("Mouse (computing)", "It moves a pointer.", "Mouse moves a pointer."),
        ("Marie Curie", "In 1903, she won a prize.", "In 1903, Marie Curie won a prize."),
        ("Paris", "Its river is the Seine.", "Paris's river is the Seine."),
        ("The Beatles", "Their drummer left.", "The Beatles' drummer left."),
        ("Chess", "It is hard to win.", "Chess: It is hard to win."),
        ("Dog", "They were bred from wolves.", "Dog: They were bred from wolves."),
        ("Dog", "Most dogs bark.", "Most dogs bark."),
        ("Ant", "Plants are an important food.", "Ant: Plants are an important food."),
    ],
)
def test_a_sentence_comes_to_name_its_subject(title, sentence, alone):
    assert decontextualise(sentence, title) == alone


def test_articles_split_at_sentences_but_not_at_abbreviations():
    facts = split_article("Arch", "u", "The arch of St. Louis is tall. It was built by J. Smith in 1965.\nHistory.")
    assert [fact.text for fact in facts] == ["The arch of St. Louis is tall.", "Arch was built by J. Smith in 1965."]


@pytest.mark.parametrize(("name", "save"), [("a.csv", bytes), ("a.csv.gz", gzip.compress)])
def test_english_edges_become_sentences_however_the_file_was_saved(tmp_path, name, save):
    (tmp_path / name).write_bytes(
        save(f"\ufeff{EDGE}\r\n\r\n{EDGE.replace('/c/en/sport', '/c/fr/sport')}\r\n".encode())
    )
    (fact,) = [fact for facts in ConceptNet().read(tmp_path / name, 0) for fact in facts]
    assert (fact.text, fact.subject) == ("tennis racket is used for sport.", "tennis racket")
    assert fact.reference.startswith("https://conceptnet.io/a/[/r/UsedFor/")


def test_the_full_dumps_other_kinds_of_edge_are_worded_or_left_out(tmp_path):
    edges = [
        ("/r/dbpedia/capital", "/c/en/france/n/wp/country", "/c/en/paris"),
        ("/r/FormOf", "/c/en/cats", "/c/en/cat"),
        ("/r/ExternalURL", "/c/en/cat", "http://example.org/cat"),
        ("/r/Synonym", "/c/fr/chat", "/c/en/cat"),
        ("/r/RelatedTo", "/c/en/cat/n", "/c/en/cat"),
        ("/r/CapableOf", "/c/en/1", "/c/en/equal_1"),
    ]
    details = '{"dataset": "/d/a", "surfaceText": "[[a]] is \\"b", "weight": 1}'
    (path := tmp_path / "a.csv").write_text("".join("\t".join(("/a/[]", *edge, details)) + "\n" for edge in edges))
    said = [[fact.text for fact in facts] for facts in ConceptNet().read(path, 0)]
    assert said == [["france has the capital paris."], [], [], [], [], []]


def test_a_folder_of_images_needs_no_listing(tmp_path):
    (folder := tmp_path / "image-pool" / "kettles").mkdir(parents=True)
    for name in ("red_kettle.JPG", "._red_kettle.JPG", "Thumbs.db"):
        (folder / name).touch()
    assert read_listing(tmp_path) == [PoolImage("kettles/red_kettle.JPG", ("red kettle",))]


def test_a_malformed_edge_is_named_by_its_line(tmp_path):
    (tmp_path / "a.csv").write_text(f"{EDGE}\ncat,IsA,animal\n")
    with pytest.raises(MavexError, match=r"a\.csv line 2: expected five"):
        list(ConceptNet().read(tmp_path / "a.csv", 0))


def test_a_source_with_no_sentences_is_refused(tmp_path):
    (tmp_path / "a.csv").touch()
    with pytest.raises(MavexError, match="no English sentence"):
        build_text_index(tmp_path, ConceptNet(), [tmp_path / "a.csv"], "")


def test_missing_wikipedia_columns_are_named(tmp_path):
    pq.write_table(pa.table({"title": ["Cat"]}), tmp_path / "a.parquet")
    with pytest.raises(MavexError, match="lacks the columns url, text"):
        Wikipedia().count(tmp_path / "a.parquet")


@pytest.fixture
def index(starter, tmp_path):
    (folder := tmp_path / "index").mkdir()
    build_text_index(folder, Wikipedia(), Wikipedia().files(starter), "")
    return TextIndex(folder)


def test_the_article_about_a_query_comes_before_mentions_of_it(index):
    found = index.search("Cats", 20)
    assert found[0] == ("A cat is a small animal that people keep as a pet.", "starter:Cat")
    assert [reference for _, reference in found[:4]] == ["starter:Cat"] * 4
    assert {reference for _, reference in found[4:]} == {"starter:Meow", "starter:Purr"}


def test_search_syntax_is_only_words(index):
    assert index.search('"cat" AND -(sound*', 9) == index.search("cat sound", 9) != []
    assert index.search("text:cat", 9) == index.search("?!", 9) == []


def test_interrupted_indexing_goes_on_from_its_last_commit(starter, tmp_path, index, monkeypatch):
    monkeypatch.setattr(text_index, "COMMIT_EVERY_SECONDS", 0)
    read = []

    class Failing(Wikipedia):
        def read(self, path, skip):
            for facts in super().read(path, skip):
                read.append(facts[0].subject)
                if len(read) == 6:
                    raise KeyboardInterrupt
                yield facts

    (folder := tmp_path / "resumed").mkdir()
    with pytest.raises(KeyboardInterrupt):
        build_text_index(folder, Failing(), Wikipedia().files(starter), "")
    build_text_index(folder, Failing(), Wikipedia().files(starter), "")
    assert len(read) == len(set(read)) + 1 == 16
    for query in ("cat", "spoon", "telescope"):
        assert sorted(TextIndex(folder).search(query, 20)) == sorted(index.search(query, 20))


def test_a_snapshot_changes_only_where_its_content_does(starter, tmp_path, engine, models):
    first = build_snapshot(starter, engine, models, KnowledgeSettings())
    moved = shutil.copytree(starter, tmp_path / "elsewhere")
    with (moved / "conceptnet" / "starter.csv").open("a") as file:
        file.write(EDGE)
    second = build_snapshot(moved, engine, models, KnowledgeSettings())
    assert {source: first[source] == second[source] for source in first} == {
        "wikipedia": True,
        "conceptnet": False,
        "images": True,
        "solved": True,
    }


def test_own_training_questions_and_no_others_become_solved_examples(starter, engine, models):
    shutil.rmtree(starter / "text-only")
    rows = [f"image-pool/{name}.png,Why?,{split}ing,{split}" for name, split in (("horse", "train"), ("text", "test"))]
    (starter / "questions.csv").write_text("\n".join(["image,question,answer,split", *rows]))
    snapshot = build_snapshot(starter, engine, models, KnowledgeSettings())
    (example,) = open_solved(models.home, snapshot)._examples
    assert [spelling for spelling, _ in example.answers.values()] == ["training"]
    assert example.image_id == next(row.image_id for row in read_rows(starter) if row.dataset == "own/train")
