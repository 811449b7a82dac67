"""Faults, injected into real servers and a real home. The home is a copy of one that has since been deleted.

Each test starts with release 2 live. Its manual says 17.8 litres, where that of release 1 says 14.5.
"""

import csv
import json
import re
import shutil
import signal
import threading
import uuid
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
import urllib3
from commands import mavex, serving_release, start
from shop import BIKE, FUEL, PDF, open_shop, with_tank
from tiny_models import tiny
from waiting import until

from mavex import Client, MavexError, UnavailableError
from mavex.core.records import CATALOGUE
from mavex.data.starter import MOTORCYCLE
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.replicas import read_replicas
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.follower import following
from mavex.supervisor.ports import Ports
from mavex.supervisor.probe import Probe

# In no other test's documents, as tests share the cache.
SECRET = f"zq{uuid.uuid4().hex[:12]}"
LEAKED = f"catalogue/{MOTORCYCLE}/prices.md"


def copy_of(home, target):
    return Home(Path(shutil.copytree(home.root, target, symlinks=True)))


@pytest.fixture(scope="module")
def shop(new_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    made = open_shop(new_home("original"), folder / "data", models=tiny())
    made.home, original = copy_of(made.home, folder / "moved home"), made.home
    for gone in (original.root, made.home.releases):
        shutil.rmtree(gone)
    made.edited = with_tank(made.data, folder / "edited", "17.8")
    assert (made.run(made.edited, made.home)["alias"], original.root.exists()) == ("champion", False)
    return made


@pytest.fixture
def home(shop, tmp_path):
    return copy_of(shop.home, tmp_path / "home")


def status(server, path):
    port = server.metrics if path == "ready" else server.http
    return urllib3.request("GET", f"http://127.0.0.1:{port}/{path}", retries=False).status


def processes(server):
    found = {" ".join(one.cmdline()): one for one in psutil.Process(server.process.pid).children(recursive=True)}
    return lambda mark: next(one for command, one in reversed(found.items()) if mark in command)


def index_of(home, version):
    return home.knowledge / read_release(fetch_release(home, Registry(home), version)).recipe.snapshot[CATALOGUE]


def test_editing_one_value_in_the_manual_changes_the_answer_and_compare_says_so(home):
    with serving_release(home, release="2") as server, Client(server.url) as client:
        assert client.ask(BIKE, FUEL).answer == "17.8 litres"
        judged = client.validate(BIKE, FUEL, ["14.5 litres", "17.8 litres"]).candidates
    assert [(one.answer, one.support > 0.5) for one in judged] == [("17.8 litres", True), ("14.5 litres", False)]
    compared = mavex(home, "models", "compare", "2", "1").stdout
    assert f"edited: {PDF}\n    - The fuel tank holds 14.5 litres.\n    + The fuel tank holds 17.8 litres." in compared
    assert re.search(r"Answers: 1 of 1 changed\n.* 14\.5.* -> 17\.8", compared)


def test_whichever_process_dies_the_server_says_so_and_then_answers_again(home, tmp_path):
    (table := tmp_path / "asked.csv").write_text(f"image,question\n{BIKE},{FUEL}\n")
    with serving_release(home, release="2") as server, Client(server.url) as client:
        for mark in ("mavex.serving.member", "backend_stub", "bin/tritonserver", "child_process.py"):
            before = psutil.Process(server.process.pid).children(recursive=True)
            processes(server)(mark).kill()
            until(lambda: status(server, "ready") == 503, 10)
            assert status(server, "v2/health/ready") == 503
            with pytest.raises(UnavailableError, match="is restarting"):
                client.ask(BIKE, FUEL)
            until(lambda: "restarting" in read_replicas(home)[0].problem, 10)
            mavex(home, "predict", table, "--output", output := tmp_path / f"{len(mark)}.csv", "--url", server.url)
            assert [row["answer"] for row in csv.DictReader(output.read_text().splitlines())] == ["17.8 litres"]
            assert (status(server, "ready"), status(server, "v2/health/ready")) == (200, 200)
            assert [one for one in before if one.is_running() and one.status() != psutil.STATUS_ZOMBIE] == []
            output.unlink()

        (index_of(home, "2") / "passages.msgpack").write_bytes(b"rot")
        processes(server)("models/read-").kill()
        assert server.process.wait(60) == 1
        assert "its catalogue index is damaged (passages.msgpack)" in server.process.stderr.read()


def test_a_damaged_release_is_not_rolled_back_to_and_a_server_starts_on_an_intact_one(home, tmp_path):
    whole = (passages := index_of(home, "1") / "passages.msgpack").read_bytes()
    passages.write_bytes(damaged := whole.replace(b"14.5", b"41.5"))
    assert "release 1's catalogue index is damaged" in mavex(home, "models", "rollback", expect=1).stderr
    passages.write_bytes(whole)
    mavex(home, "models", "rollback")
    passages.write_bytes(damaged)
    (temporary := tmp_path / "temporary").mkdir()
    (stale := temporary / "mavex-triton-old").mkdir()
    (stale / "server").symlink_to(tmp_path)
    with serving_release(home, release="2", TMPDIR=str(temporary)) as server, Client(server.url) as client:
        assert (client.ask(BIKE, FUEL).answer, stale.exists()) == ("17.8 litres", False)
        server.process.kill()
        until(lambda: not list(temporary.glob("mavex-triton-*")), 60)


def test_a_fault_in_the_wait_after_a_switch_does_not_hide_a_later_change(home, monkeypatch):
    def change(version):
        Reconciler(home, Registry(home)).promote(version, "test", "for a test", override=True)

    with following(home, Ports(), Exposure(), log_requests=False) as follower, Client(follower.server.url) as client:
        with monkeypatch.context() as patch:
            patch.setattr(Probe, "members_of", lambda *_: 1 / 0)
            change("1")
            until(lambda: "did not load" in "".join(one.problem for one in read_replicas(home)))
        change("2")
        until(lambda: not read_replicas(home)[0].problem)
        assert client.ask(BIKE, FUEL).answer == "17.8 litres"


@contextmanager
def calling(client):
    failures, ended = [], threading.Event()

    def call():
        while not ended.wait(0.1):
            try:
                client.ask(BIKE.read_bytes(), "What is this?")
            except MavexError as error:
                failures.append(error)

    callers = [threading.Thread(target=call) for _ in range(3)]
    for caller in callers:
        caller.start()
    try:
        yield failures
    finally:
        ended.set()
        for caller in callers:
            caller.join()


def answered(server):
    lines = urllib3.request("GET", f"http://127.0.0.1:{server.metrics}/metrics").data.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("mavex_answers_total"))


def test_replacing_one_of_two_servers_fails_no_call_and_the_new_one_gets_its_share(home):
    with ExitStack() as stack:
        kept, old = (stack.enter_context(serving_release(home, release="2")) for _ in range(2))
        client = stack.enter_context(Client(f"ipv4:{kept.url},{old.url}"))
        with calling(client) as failures:
            until(lambda: min(answered(kept), answered(old)) > 5)
            old.process.send_signal(signal.SIGTERM)
            assert old.process.wait(60) == 0
            new = stack.enter_context(serving_release(home, f"--grpc-port={old.url.partition(':')[2]}", release="2"))
            until(lambda: answered(new))
            before = Counter(kept=answered(kept), new=answered(new))
            until(lambda: answered(kept) + answered(new) > before.total() + 30)
            assert answered(new) - before["new"] > 9
        assert failures == []


def test_a_purged_document_is_in_no_file_and_no_rollback_brings_it_back(shop, home, tmp_path):
    def holders():
        files = [path for folder in (home.root, home.cache / "catalogue-parts") for path in folder.rglob("*")]
        return [path for path in files if path.is_file() and SECRET.encode() in path.read_bytes()]

    data = shutil.copytree(shop.edited, tmp_path / "data")
    (data / LEAKED).write_text(f"# Prices\n\n| Part | Price |\n|---|---|\n| {SECRET} | 41 euros |\n")
    (data / "questions.csv").write_text(f"image,question,answer,must_pass\n{BIKE},What is the price?,41 euros,yes\n")
    assert shop.run(data, home)["alias"] == "champion"
    assert {"cache", "features", "store"} <= {path.relative_to(home.root).parts[0] for path in holders()}
    assert "release 3 is live and holds" in mavex(home, "models", "purge", LEAKED, "--yes", expect=1).stderr
    mavex(home, "models", "rollback")
    for typed in ("", "no\n"):
        said = mavex(home, "models", "purge", LEAKED, typed=typed, expect=1).stderr
        assert ("release 3, with its reports" in said, "nothing was removed" in said) == (True, True)
    assert json.loads(mavex(home, "models", "purge", LEAKED, "--json", typed="yes\n").stdout)["releases"] == ["3"]
    assert holders() == []
    assert "no release '3'" in mavex(home, "models", "rollback", "3", expect=1).stderr
    assert "nothing holds" in mavex(home, "models", "purge", LEAKED, "--yes", expect=1).stderr
    with start(home, "models", "purge", f"{PDF}#page=2") as asking:
        assert "release 1, with its reports" in (said := asking.communicate("")[1])
        assert "KEEPS its own version" in said
    assert "Release 1" in mavex(home, "models", "show", "1").stdout
