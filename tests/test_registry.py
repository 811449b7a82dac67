import json

import pytest

from mavex.config import Config
from mavex.errors import MavexError
from mavex.home import Home
from mavex.recipe import Recipe
from mavex.registry import Registry
from mavex.release import MANIFEST, WEIGHTS, Lineage, read_release, write_release
from mavex.server.deployment import RELEASE, deployment_folder, live_version
from mavex.steps.deploy import nominate, promote
from mavex.validator.decision import Calibration
from mavex.validator.dimensions import Dimensions


def release(folder, weights, starter=False):
    parts = Recipe(Config(), "p", {}), Dimensions(1, 1, 1, {}, {}), Calibration("fusion", (), (), (), 1.0)
    write_release(folder, weights, *parts, Lineage({}, {}, starter, "0"))
    return folder


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def registry(home):
    return Registry(home)


@pytest.fixture
def add(home, registry, tmp_path):
    def run(weights, starter=False):
        version = registry.register(release(tmp_path / "release", weights, starter), [], None)
        return version, nominate(home, registry, version)

    return run


def test_the_first_release_is_champion_and_later_ones_wait_for_promotion(home, registry, add):
    with pytest.raises(MavexError, match="no champion yet"):
        live_version(home)
    assert [add(b"a"), add(b"b"), add(b"a")] == [("1", "champion"), ("2", "challenger"), ("1", "champion")]
    assert live_version(home) == "1"
    promote(home, registry, "2")
    assert (live_version(home), registry.aliases()) == ("2", {"champion": "2"})


def test_a_starter_release_gives_way_and_never_displaces(home, registry, add):
    assert [add(b"a", True), add(b"b"), add(b"c", True)] == [("1", "champion"), ("2", "champion"), ("3", None)]
    assert (live_version(home), registry.aliases()) == ("2", {"champion": "2"})


def test_a_damaged_release_is_not_promoted(home, registry, add, tmp_path):
    add(b"a")
    version = registry.register(release(tmp_path / "release", b"b"), [], None)
    (stored,) = (home.mlflow / "artifacts" / registry.resolve(version).run_id).rglob(WEIGHTS)
    stored.write_bytes(b"rot")
    with pytest.raises(MavexError, match="damaged"):
        promote(home, registry, version)
    assert (live_version(home), registry.aliases()) == ("1", {"champion": "1"})


def test_a_deployment_left_by_another_registry_is_replaced(home, registry, add, tmp_path):
    release(deployment_folder(home, "1") / RELEASE, b"left over")
    add(b"a")
    assert (deployment_folder(home, "1") / RELEASE / WEIGHTS).read_bytes() == b"a"


def test_a_release_of_a_later_format_asks_for_an_upgrade(tmp_path):
    (release(tmp_path, b"a") / MANIFEST).write_text(json.dumps({"format": 99}))
    with pytest.raises(MavexError, match=r"format 99.*upgrade"):
        read_release(tmp_path)
