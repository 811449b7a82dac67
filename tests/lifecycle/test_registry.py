"""Promotion on a real registry. What the services could do differently runs both on files and on the services."""

import itertools
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from releases import give_verdicts, register, write_synthetic

from mavex.api.errors import MavexError
from mavex.cli.main import main
from mavex.lifecycle.cleanup import clean
from mavex.lifecycle.download import RefusedError
from mavex.lifecycle.reconciler import OvertakenError, Reconciler
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.replicas import announce
from mavex.lifecycle.status import read_status
from mavex.method.config import Config
from mavex.method.gate_settings import ReleaseSettings
from mavex.method.recipe import Recipe
from mavex.release.copies import release_folder
from mavex.release.deployment import history, require_current
from mavex.release.manifest import WEIGHTS
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.storage.locks import lock_runs
from mavex.training.deploy import nominate

AUTOMATIC = Recipe(Config(release=ReleaseSettings(promotion="automatic")), "p", {})
everywhere = pytest.mark.parametrize("home", ["files", "services"], indirect=True)


@pytest.fixture
def home(request, tmp_path, empty_registry):
    if getattr(request, "param", "files") == "services":
        return request.getfixturevalue("new_site")()(tmp_path / "home")
    shutil.copytree(empty_registry, (made := Home(tmp_path / "home")).mlflow)
    return made


@pytest.fixture
def run(home):
    """The end of a pipeline run. Returns the release's alias."""

    def end(weights, starter=False, recipe=None, **verdicts):
        version = give_verdicts(home, register(home, weights, starter, recipe), **verdicts)
        nominate(home, Registry(home), version)
        return Registry(home).alias_of(version)

    return end


@pytest.fixture
def models(home, monkeypatch, capsys):
    """`mavex models`, in this process."""

    def command(*arguments, expect=0):
        for name, value in (home.environment | {"MAVEX_USER": "ada"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        capsys.readouterr()
        assert main(["models", *arguments]) == expect
        out, err = capsys.readouterr()
        return err if expect else json.loads(out) if "--json" in arguments else out

    return command


def reconciler(home):
    return Reconciler(home, Registry(home))


def live_version(home):
    return require_current(home).live.version


def state(home):
    return live_version(home), Registry(home).aliases()


def test_the_first_release_is_champion_and_later_ones_wait_for_a_person(home, run, models):
    with pytest.raises(MavexError, match="no champion yet"):
        live_version(home)
    assert [run(b"a", quality="inconclusive"), run(b"b"), run(b"a")] == ["champion", "challenger", "champion"]
    assert live_version(home) == "1"
    models("promote", "challenger")
    assert state(home) == ("2", {"champion": "2", "previous": "1"})


def test_automatic_promotion_takes_only_what_passed_and_never_what_was_withdrawn(home, run, models):
    assert run(b"a", recipe=AUTOMATIC, serving="refuse") is None
    assert run(b"b", recipe=AUTOMATIC) == "champion"
    assert run(b"c", recipe=AUTOMATIC, quality="refuse") is None
    assert run(b"d", recipe=AUTOMATIC, quality="inconclusive") == "challenger"
    assert run(b"e", recipe=AUTOMATIC) == "champion"
    models("rollback")
    assert (run(b"e", recipe=AUTOMATIC), live_version(home)) == ("challenger", "2")


def test_a_gate_that_could_not_run_fails_the_run(home, run):
    with pytest.raises(MavexError, match="stays out"):
        run(b"a", serving="refuse", ran=False)
    assert history(home) == []


def test_a_starter_release_gives_way_and_never_displaces(home, run):
    assert [run(b"a", True), run(b"b"), run(b"c", True)] == ["champion", "champion", None]
    assert state(home) == ("2", {"champion": "2"})


def test_deciding_against_a_gate_needs_a_reason_which_the_history_keeps(home, run, models):
    run(b"a"), run(b"b", quality="inconclusive"), register(home, b"c")
    assert "is inconclusive" in models("promote", "2", expect=1)
    models("promote", "2", "--reason", "new knowledge")
    for flags in (["--override"], ["--reason", "urgent"], ["--override", "--reason", " "]):
        assert "no verdict against release 2" in models("promote", "3", *flags, expect=1)
    models("promote", "3", "--override", "--reason", "urgent")
    entries = models("history", "--json")
    assert [(one["live"]["version"], one["who"], one["reason"], len(one["overridden"])) for one in entries] == [
        ("1", "pipeline", "there was no champion", 0),
        ("2", "ada", "new knowledge", 1),
        ("3", "ada", "urgent", 2),
    ]
    assert "ada  urgent; although the quality gate has no verdict" in models("history")


def test_a_verdict_lapses_when_the_champion_changes(home, run, models):
    run(b"a"), run(b"b"), run(b"c")
    models("promote", "2")
    assert "no verdict against release 2" in models("promote", "3", expect=1)
    with pytest.raises(MavexError, match="the champion changed during the run"):
        nominate(home, Registry(home), "3")


def test_rollbacks_go_back_step_by_step(home, run, models):
    for weights in (b"a", b"b", b"c"):
        run(weights, recipe=AUTOMATIC)
    assert "never been live" in models("rollback", register(home, b"d"), expect=1)
    models("rollback", "--reason", "bad answers")
    assert state(home) == ("2", {"champion": "2", "previous": "1"})
    models("rollback")
    assert state(home) == ("1", {"champion": "1"})
    assert "no previous release" in models("rollback", expect=1)
    assert "no verdict against release 1" in models("promote", "3", expect=1)  # only going back skips the gates
    models("promote", "2")
    assert state(home) == ("2", {"champion": "2", "previous": "1"})


def test_a_stray_or_emptied_file_in_the_history_changes_nothing(home, run, models):
    for weights in (b"a", b"b", b"c"):
        run(weights, recipe=AUTOMATIC)
    first, second, last = sorted((home.records / "history").iterdir())
    for name in ("backup.json", "00000001 copy.json", "00000099.json"):
        shutil.copy(first, first.with_name(name))
    second.write_bytes(b"")
    assert live_version(home) == "3"
    models("rollback")
    assert live_version(home) == "2"
    last.with_stem("00000004").write_bytes(b"")
    assert "00000004.json is damaged" in models("rollback", expect=1)


@everywhere
def test_an_alias_moved_in_mlflow_gets_the_same_checks(home, run, models):
    run(b"a"), run(b"b", quality="refuse"), run(b"c")
    move = Registry(home).client.set_registered_model_alias
    move("mavex", "champion", "2")
    assert "the champion alias names 2, and the record 1" in models("status")
    assert "the quality gate refused it" in models("reconcile")
    assert state(home) == ("1", {"champion": "1", "challenger": "3"})
    move("mavex", "champion", "3")
    models("reconcile")
    assert state(home) == ("3", {"champion": "3", "previous": "1"})
    move("mavex", "champion", "1")
    models("reconcile")
    assert [entry.action for entry in history(home)] == ["promote", "refuse", "promote", "rollback"]
    assert models("status", "--json")["disagreements"] == []


@everywhere
def test_of_promotions_at_once_one_wins(home, run):
    rivals = [run(b"first") and give_verdicts(home, register(home, weights)) for weights in (b"a", b"b", b"c")]
    together = threading.Barrier(len(rivals))

    def promote(version):
        racing = reconciler(home)
        together.wait()
        try:
            return racing.promote(version, "test").live.version
        except OvertakenError:
            return None

    with ThreadPoolExecutor(len(rivals)) as threads:
        (winner,) = filter(None, threads.map(promote, rivals))
    assert state(home) == (winner, {"champion": winner, "previous": "1"})
    assert len(history(home)) == 2


class Killed(BaseException):
    pass


@everywhere
def test_a_promotion_killed_before_any_write_is_completed_or_undone(home, run, models, monkeypatch):
    run(b"a")
    writers = [(Registry, "download"), (Registry, "set_alias"), (Registry, "set_tag")]
    writers += [(type(home.store), "push"), (type(home.store), "create")]
    completed = []
    for step in itertools.count():
        before, version = live_version(home), give_verdicts(home, register(home, b"%d" % step))
        writes = itertools.count()

        def dying(write, writes=writes, step=step):
            def call(*arguments):
                if next(writes) == step:
                    raise Killed
                return write(*arguments)

            return call

        with monkeypatch.context() as patch:
            for owner, name in writers:
                patch.setattr(owner, name, dying(getattr(owner, name)))
            try:
                reconciler(home).promote(version, "test")
                break
            except Killed:
                pass
        models("reconcile" if step % 2 else "list")
        completed.append(live_version(home) == version)
        assert Registry(home).aliases()["champion"] == live_version(home)
        assert Registry(home).aliases().get("previous") == before if completed[-1] else live_version(home) == before
    assert completed == sorted(completed)
    assert set(completed) == {False, True}
    assert {entry.action for entry in history(home)} == {"promote"}


@everywhere
def test_a_damaged_release_is_not_promoted_even_by_override(home, run, tmp_path):
    run(b"a")
    registry, version = Registry(home), register(home, b"b")
    write_file(tmp_path / WEIGHTS, b"rot")
    registry.client.log_artifact(registry.resolve(version).run_id, str(tmp_path / WEIGHTS), "release")
    with pytest.raises(RefusedError, match="the release in the registry is damaged"):
        reconciler(home).promote(version, "test", "please", override=True)
    lacking = register(home, b"c", recipe=Recipe(Config(), "p", {}, {"wikipedia": "gone"}))
    with pytest.raises(RefusedError, match="lacks release 3's wikipedia index"):
        reconciler(home).promote(lacking, "test", "please", override=True)
    assert state(home) == ("1", {"champion": "1"})


@pytest.mark.parametrize("home", ["services"], indirect=True)
def test_a_missing_bucket_never_reads_as_no_champion(home):
    with pytest.raises(MavexError, match="cannot use s3://absent"):
        live_version(Home(home.root, "s3://absent"))


def test_a_copy_that_is_not_the_registered_release_is_replaced(home, run):
    folder = release_folder(home, Registry(home).identify(register(home, b"a")))
    write_synthetic(folder, b"left over")
    run(b"a")
    assert (folder / WEIGHTS).read_bytes() == b"a"


@everywhere
def test_clean_up_keeps_what_an_alias_or_a_server_needs(home, run, models):
    def recipe(index):
        for folder in (home.models / "shared", home.knowledge / index):
            home.store.build_once(folder, lambda draft: (draft / "file").write_text("content"))
        return Recipe(AUTOMATIC.config, "p", {"minilm": "shared"}, {"wikipedia": index})

    for place, index in enumerate(["only-old", "served", "kept", "kept", "kept", "kept"]):
        run(b"%d" % place, recipe=recipe(index))
    registry = Registry(home)
    announce(home, "slow", registry.identify("2"), "loading release 6")
    assert read_status(home).disagreements == ["slow serves 2, and the record names 6: loading release 6"]
    registry.set_alias("mine", "3")
    assert clean(home, registry, 1, "test", dry_run=True).releases == ["1", "4"]
    assert models("clean", "--keep=1", "--json") == {"releases": ["1", "4"], "folders": ["store/knowledge/only-old"]}
    assert [row["release"] for row in models("list", "--json")] == ["2", "3", "5", "6"]
    assert [home.store.holds(home.knowledge / name) for name in ("only-old", "served", "kept")] == [False, True, True]
    models("rollback")
    assert state(home) == ("5", {"champion": "5", "mine": "3"})


def test_clean_up_is_refused_during_a_run(home, run, models):
    run(b"a")
    with lock_runs(home):
        assert "another run" in models("clean", expect=1)
    assert "nothing to remove" in models("clean")


def test_the_card_has_lineage_licences_contamination_and_verdicts(home, run, models):
    (home.models / "digest").mkdir(parents=True)
    run(b"a", recipe=Recipe(Config(), "p", {"blip": "digest"})), run(b"b", recipe=AUTOMATIC, quality="refuse")
    card = models("show")
    for fact in ("Release 1 champion", "BSD-3-Clause", "test photos", "memorised okvqa/train", "Serving gate: pass"):
        assert fact in card
    compared = models("compare", "2", "--json")
    assert compared["differences"] == {
        "config.release.promotion": ["manual", "automatic"],
        "models.blip": ["digest", None],
    }
    assert compared["verdict"]["result"] == "refuse"
