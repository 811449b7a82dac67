"""Each mix of catalogue, documents and labels, through the pipeline's steps."""

import csv
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from manuals import saved
from small_models import write_config
from tiny_models import tiny

from mavex.core.digests import digest_file
from mavex.core.records import Question, in_split
from mavex.core.sample_photos import starter_photo
from mavex.data.starter import write_starter
from mavex.method.config import load_config
from mavex.method.defaults import default_weights
from mavex.method.stages import STORED_STAGES
from mavex.release.manifest import read_release
from mavex.training import fit, prepare
from mavex.training.evaluate import report_on
from mavex.training.features import answer_questions, compute_stage
from mavex.training.scoring import score_release
from mavex.training.survey import Survey

FOOD = "How much dry food does it need each day?"


@pytest.fixture
def home(new_home):
    return new_home()


@pytest.fixture
def release(home, tmp_path):
    folder = tmp_path / "release"
    config = load_config(write_config(tmp_path, models=tiny("owlvit", "siglip")))

    def make(data):
        questions = (survey := Survey(data)).questions(tmp_path / "docs", None)
        recipe = prepare.index_knowledge(home, prepare.fetch_models(home, config, survey.parts), data)
        for stage in STORED_STAGES:
            compute_stage(home, recipe, stage, questions)
        fit.calibrate_release(home, recipe, questions, fit.train_validator(home, recipe, questions)[0], False, folder)
        return read_release(folder), report_on(home, folder, "test", in_split(questions, "test"))[0]

    def ask(photo, *texts):
        path = starter_photo(photo)
        asked = [Question(text, text, str(path), digest_file(path), "test", "", ()) for text in texts]
        return answer_questions(home, folder, "1", asked)

    return make, ask


def test_documents_beside_a_trained_validator_answer_what_they_state_and_both_are_gated(
    release, starter, home, tmp_path
):
    make, ask = release
    saved(starter / "documents" / "cat.md", "# Feeding\n\nGive the cat 65 g of dry food each day.")
    made, reports = make(starter)
    assert (made.recipe.parts.validator, reports.report.questions, reports.reading.questions) == (True, 3, 3)
    read, seen = ask("chelsea.png", FOOD, "What sound does this pet make?")
    assert (read.answer, read.confident, read.candidates[0].origin) == ("65 g", True, "documents")
    assert read.item.name in ("Cat", "Meow")  # the two titles nearly tie, and the processor's rounding decides
    assert (seen.answer, seen.candidates[0].origin) == ("meow", "photo")

    opened = in_split(Survey(starter).questions(tmp_path / "docs", None), "calibration")
    cat = starter_photo("chelsea.png")
    stated = Question("food", FOOD, str(cat), digest_file(cat), "calibration", "own/shop", ("65 g",))
    as_fitted = [answer.confidence for answer in answer_questions(home, tmp_path / "release", "", opened)]
    gated = score_release(home, tmp_path / "release", [*opened, stated])
    assert gated.confidences[:-1] != pytest.approx(as_fitted)  # they are by weights from other photos
    assert (gated.scores[-1], gated.confidences[-1]) == (1, pytest.approx(read.confidence))


def test_a_validator_that_links_articles_is_gated_by_weights_from_other_photos(release, starter, home, tmp_path):
    made, _ = release[0](starter)
    held_out = in_split(Survey(starter).questions(tmp_path / "docs", None), "calibration")
    as_fitted = [answer.confidence for answer in answer_questions(home, tmp_path / "release", "", held_out)]
    assert made.recipe.parts.linking
    assert score_release(home, tmp_path / "release", held_out).confidences != pytest.approx(as_fitted)


def test_a_catalogue_with_no_photos_and_an_item_with_no_documents_still_answer(release, tmp_path):
    make, ask = release
    saved(tmp_path / "shop" / "catalogue" / "Tabby cat" / "care.txt", "It sleeps for 16 hours a day.")
    saved(tmp_path / "shop" / "catalogue" / "Motorcycle" / "care.txt", "It needs oil.")
    make(tmp_path / "shop")
    slept, odd = ask("chelsea.png", "How long does it sleep?", "?! " + "\U0001f408 <pad> " * 100)
    assert (slept.item.name, slept.answer.startswith("16 hours"), odd.confident) == ("Tabby cat", True, False)
    (tmp_path / "shop" / "catalogue" / "Motorcycle" / "care.txt").unlink()
    shutil.copy(starter_photo("motorcycle_left.png"), tmp_path / "shop" / "catalogue" / "Motorcycle")
    make(tmp_path / "shop")
    (guess,) = ask("motorcycle_right.png", "Who makes it?")
    assert (guess.item.name, guess.doubt, guess.candidates[0].origin) == ("Motorcycle", "not_in_documents", "photo")


def test_a_catalogues_labels_teach_the_readers_weights(release, tmp_path):
    make, _ = release
    write_starter(data := tmp_path / "shop")
    parts = "handle rim base saucer spoon lid box sleeve tray stand hook strap".split()
    facts = {(part, kind): 11 + 2 * at + (kind == "wide") for at, part in enumerate(parts) for kind in ("long", "wide")}
    saved(
        data / "catalogue" / "Espresso cup E2" / "sizes.txt",
        "\n\n".join(f"The {part} is {size} mm {kind}." for (part, kind), size in facts.items()),
    )
    rows = [
        (starter_photo("coffee.png"), f"How {kind} is the {part}?", f"{size} mm", ("train", "val")[kind == "wide"])
        for (part, kind), size in facts.items()
    ]
    with (data / "questions.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "question", "answer", "split"), *rows])
    made, _ = make(data)
    assert (made.dimensions, made.lineage.counts) == (None, {"train": 12, "calibration": 12})
    assert made.reading.support != default_weights().reading.support


def test_wikipedia_alone_links_a_photo_to_its_article_and_reads_it(release, tmp_path):
    make, ask = release
    articles = {
        "Cat": "The cat is a small mammal. A litter of cats usually has four kittens.",
        "Dog": "The dog is a mammal. A litter of dogs usually has six puppies.",
        "Rocket": "A rocket is a vehicle that burns fuel to reach space.",
        "Eileen Collins": "Eileen Collins (born 1956) is an astronaut.",
    }
    (folder := tmp_path / "data" / "wikipedia").mkdir(parents=True)
    rows = [{"title": title, "url": f"https://example.org/{title}", "text": text} for title, text in articles.items()]
    pq.write_table(pa.Table.from_pylist(rows), folder / "articles.parquet")
    make(folder.parent)
    (answer,) = ask("chelsea.png", "How many young are in a litter of this animal?")
    assert (answer.item.name, answer.answer.startswith("four")) == ("Cat", True)
    assert {(one.source, one.reference) for one in answer.question_evidence} == {
        ("wikipedia", "https://example.org/Cat")
    }
    (seen,) = ask("chelsea.png", "Which way are its ears pointing?")
    assert (seen.item.name, seen.candidates[0].origin, seen.confident) == ("Cat", "photo", False)
    assert "Eileen Collins" not in [item.name for item in ask("astronaut.png", "Who is this?")[0].items]
