"""Damage to what is stored as files: it is found, and what can be made again is."""

import numpy as np
import pytest

from mavex.method.retrieval.bertscore import MINILM
from mavex.models.openvino_engine import OpenVinoEngine
from mavex.release.migrations import unlisted_damage
from mavex.storage.home import Home
from mavex.storage.store import Store, listing_path


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "file").write_text("CONTENT"),
        lambda folder: (folder / "file").unlink(),
        lambda folder: listing_path(folder).write_text("{"),
    ],
)
def test_a_damaged_folder_is_found_and_built_again(tmp_path, damage):
    store, folder = Store(), tmp_path / "index"
    store.build_once(folder, lambda draft: (draft / "file").write_text("content"))
    store.build_once(folder, lambda _: pytest.fail("a whole folder was built again"))
    damage(folder)
    assert store.damaged(folder)
    store.build_once(folder, lambda draft: (draft / "file").write_text("content"))
    assert ((folder / "file").read_text(), store.damaged(folder)) == ("content", [])


def test_a_folder_from_before_there_were_listings_gets_one_only_if_it_can_be_read(tmp_path):
    (folder := tmp_path / "index").mkdir()
    np.save(vectors := folder / "vectors.npy", np.ones(1000))
    vectors.write_bytes((whole := vectors.read_bytes())[:500])
    assert (unlisted_damage(Home(tmp_path), folder), listing_path(folder).exists()) == (["vectors.npy"], False)
    vectors.write_bytes(whole)
    assert (unlisted_damage(Home(tmp_path), folder), listing_path(folder).exists()) == ([], True)


def test_a_truncated_network_is_converted_again(models, tmp_path):
    def embed():
        return OpenVinoEngine(Home(tmp_path), True, 1).load(MINILM, models.folder("minilm"))(np.array([[101, 9, 102]]))[
            1
        ]

    before = embed()
    next(tmp_path.rglob("model.bin")).write_bytes(b"rot")
    assert np.array_equal(embed(), before)
