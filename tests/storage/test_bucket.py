"""The store on a real MinIO, between homes that share nothing else."""

import numpy as np
import pytest
from releases import write_synthetic

from mavex.api.errors import MavexError
from mavex.core.codec import pack
from mavex.core.digests import digest_file
from mavex.feature_repo.connection import drop_online_store
from mavex.feature_repo.files import PROPOSAL, FeatureFiles
from mavex.feature_repo.online import OnlineHits
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.method.retrieval.bertscore import Embedding
from mavex.method.retrieval.search import Sentence
from mavex.release.copies import pull_release
from mavex.release.deployment import Identity
from mavex.release.manifest import MANIFEST, WEIGHTS
from mavex.storage.atomic import write_file


@pytest.fixture
def homes(new_site, tmp_path):
    site = new_site()
    return site(tmp_path / "one"), site(tmp_path / "other")


def test_a_folder_is_built_once_for_all_homes_and_checked_on_arrival(homes):
    one, other = homes
    one.store.build_once(one.models / "a", lambda draft: write_file(draft / "deep" / "é 1.txt", b"content"))
    other.store.build_once(other.models / "a", lambda _: pytest.fail("it was built twice"))
    assert (other.models / "a" / "deep" / "é 1.txt").read_bytes() == b"content"

    one.store.build_once(one.models / "b", lambda draft: write_file(draft / "file", b"content"))
    one.store.write(one.models / "b" / "file", b"rot")
    with pytest.raises(MavexError, match="damaged"):
        other.store.pull(other.models / "b")
    assert not (other.models / "b").exists()


def test_damage_is_found_in_the_bucket_and_a_damaged_copy_is_fetched_again(homes):
    one, other = homes
    one.store.build_once(one.models / "a", lambda draft: write_file(draft / "file", b"content"))
    other.store.pull(copy := other.models / "a")
    (copy / "file").write_bytes(b"rot")
    assert (other.store.pull(copy), (copy / "file").read_bytes(), other.store.damaged(copy)) == (True, b"content", [])
    one.store.write(one.models / "a" / "file", b"rot")
    assert other.store.damaged(copy) == ["file"]


def test_half_an_upload_is_no_folder(homes):
    one, other = homes
    one.store.write(one.models / "a" / "file", b"the first of many")
    assert not other.store.pull(other.models / "a")


def test_work_that_one_task_stored_is_not_missing_for_the_next(homes):
    one, other = (FeatureFiles(home.features, PROPOSAL, home.store) for home in homes)
    one.save([("done", 1)])
    assert other.missing({"done": 1, "new": 2}) == {"new": 2}


def test_hits_in_redis_are_shared_and_leave_with_their_snapshot(homes):
    one, other = homes
    old, new = (Recipe(Config(), "p", {"minilm": "m"}, {"wikipedia": name}) for name in ("old", "new"))
    hits = {"cat": (Sentence("wikipedia", "Cats purr.", "u", Embedding(np.ones((4, 3)), np.ones(3))),), "none": ()}
    for recipe in (old, new):
        OnlineHits(one, recipe, materialise=True).write(hits)
    drop_online_store(one, old)
    assert OnlineHits(other, old, materialise=False).read(["cat"]) == {}
    assert pack(OnlineHits(other, new, materialise=False).read(["cat", "none", "dog"])) == pack(hits)


def test_a_server_with_an_empty_home_finds_a_release_where_format_2_kept_it_in_the_bucket(homes):
    one, other = homes
    one.store.push(write_synthetic(one.root / "releases" / "7" / "release", b"weights").parent)
    release = Identity("7", digest_file(one.root / "releases" / "7" / "release" / MANIFEST))
    assert (pull_release(other, release) / WEIGHTS).read_bytes() == b"weights"
    with pytest.raises(MavexError, match="not what was registered"):
        pull_release(other, Identity("7", "another"))
