"""Local features on real photos, and the index of a catalogue with the real models."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from mavex.core.photos import Photo, decode
from mavex.core.sample_photos import starter_photo
from mavex.data.starter import write_starter
from mavex.method.catalogue.index import CatalogueIndex
from mavex.method.catalogue.listing import PARTS
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.knowledge.snapshot import build_snapshot
from mavex.method.recipe import Parts
from mavex.method.recognition.local_features import CornerIndex, build_corner_index, find_corners
from mavex.method.recognition.ranking import settle
from mavex.method.recognition.recogniser import Recogniser
from mavex.models.pretrained import Models
from mavex.storage.home import Home


def image(name):
    return decode(starter_photo(name).read_bytes())


def encoded(picture):
    picture.save(file := io.BytesIO(), "PNG")
    return Photo(file.getvalue())


def test_a_small_turned_item_is_found_in_clutter_and_a_blank_photo_matches_nothing(tmp_path):
    references = [*map(image, ("astronaut.png", "motorcycle_left.png", "coins.png")), Image.new("RGB", (1, 1))]
    build_corner_index(tmp_path, list(map(find_corners, references)))
    index, scene = CornerIndex(tmp_path, np.arange(4)), image("gravel.png").resize((800, 600))
    scene.paste(image("motorcycle_right.png").reduce(4).rotate(40, expand=True), (500, 100))
    found = index.match(find_corners(scene), np.zeros(4, bool)).distinct
    assert found[1] > 20 > np.delete(found, 1).max()
    assert index.match(find_corners(scene), np.arange(4) == 1).distinct.max() < 10
    assert not index.match(find_corners(Image.new("RGB", (99, 99))), np.zeros(4, bool)).agreeing.any()
    left, top, right, bottom = index.match(find_corners(scene), np.zeros(4, bool)).boxes[1] * [800, 600, 800, 600]
    assert 500 < left < right < 725 and 100 < top < bottom < 320


@pytest.fixture
def build(engine, models, tmp_path):
    write_starter(data := tmp_path / "shop")
    (home := Home(tmp_path)).models.parent.mkdir()
    home.models.symlink_to(models.home.models)
    models = Models(home, models.digests)  # with a cache of its own

    def built():
        snapshot = build_snapshot(data, engine, models, KnowledgeSettings(), Parts(True, True, False))
        return CatalogueIndex(
            home.knowledge / snapshot["catalogue"], home.knowledge / snapshot["gallery"], engine, models
        )

    return data / "catalogue", built


def test_an_item_with_no_photo_is_known_by_its_name_its_print_or_the_question(build, engine, models):
    catalogue, built = build
    for name in ("Tabby cat", "Relay ZX4471", "Relay QT9023"):
        (catalogue / name).mkdir()
        (catalogue / name / "notes.txt").write_text("It needs little care.")
    recogniser, plate = Recogniser(engine, models, built()), Image.new("RGB", (500, 300), "silver")
    blank = encoded(plate)
    ImageDraw.Draw(plate).text((90, 110), "ZX4471", "black", font_size=64)
    for photo, question, expected in (
        (encoded(image("chelsea.png")), "How old is it?", "Tabby cat"),
        (encoded(plate), "How old is it?", "Relay ZX4471"),
        (blank, "How old is my relay QT9023?", "Relay QT9023"),
    ):
        assert recogniser.recognise(photo, question).items[0].name == expected
    assert [line.text for line in recogniser.recognise(encoded(plate), "What is written on it?").printed] == ["ZX4471"]
    assert recogniser.recognise(encoded(Image.new("RGB", (3000, 1))), "What is written on it?").printed == ()


def test_clear_corners_spare_the_networks_and_the_questions_words_do_not_overrule_them(build, engine, models):
    recogniser = Recogniser(engine, models, index := build[1]())
    looks = recogniser.looks(encoded(image("motorcycle_right.png")), "Is the porcelain cup safe in a dishwasher?")
    _, confidences = settle(looks, index.listing.ranking, index.listing.certainty)
    assert index.listing.items[confidences.argmax()].name == "Roadster R4 motorcycle"
    assert "name" in next(looks)  # which had not been looked for


def test_an_edit_indexes_only_the_file_that_changed_and_damaged_work_is_done_again(build, tmp_path):
    catalogue, built = build
    built()
    before = set((tmp_path / "cache" / PARTS).iterdir())
    (part,) = [path for path in before if b"porcelain" in path.read_bytes()]
    part.write_bytes(part.read_bytes()[:20])
    (catalogue / "Model rocket M9" / "flying.md").write_text(text := f"It was tested in {tmp_path}.")
    assert text in [passage.text for passage in built().passages.passages]
    assert len(set((tmp_path / "cache" / PARTS).iterdir()) - before) == 1
    assert len(list(tmp_path.glob("store/knowledge/*/corners.faiss"))) == 1
