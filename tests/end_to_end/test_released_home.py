"""A home that a released commit wrote opens whole: it is served, and promoted, rolled back and cleaned beside."""

import json
import re
import shutil
import signal
from contextlib import contextmanager

import msgspec
import pyarrow.parquet as pq
import pytest
import released
from commands import mavex, start
from manuals import BODY, build_pdf
from msgspec.structs import replace
from releases import register_variant
from reportlab.platypus import PageBreak, Paragraph
from small_models import write_config
from tiny_models import tiny
from waiting import until

from mavex import Client
from mavex.core.codec import unpack
from mavex.core.sample_photos import starter_photo
from mavex.feature_repo.files import FeatureFiles
from mavex.feature_repo.offline import RESULTS
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.status import read_status
from mavex.release.manifest import read_release

# BLIP alone keeps the runs short. The formats are the same with more generators.
CONFIG = """
candidates: {extra_generators: []}
training: {epochs: 2}
release: {serving: {questions: 2, latency_seconds: 120}}
"""
CAT, COFFEE = starter_photo("chelsea.png"), starter_photo("coffee.png")
ANSWERS = {
    (CAT, "What animal is this?"): "cat",
    (CAT, "What sound does this pet make?"): "meow",
    (COFFEE, "What drink is in the cup?"): "coffee",
}
WRITE_STARTER = """
import pathlib, shutil, sys
from mavex.data.starter import starter_folder
from mavex.home import Home
shutil.copytree(starter_folder(Home(pathlib.Path(sys.argv[1]))), sys.argv[2])
"""


@contextmanager
def serving(home):
    with start(home, "serve", *(f"--{name}-port=0" for name in ("grpc", "http", "metrics"))) as process:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())
            assert address, process.stderr.read()
            with Client(address[0]) as client:
                yield client
        finally:
            process.send_signal(signal.SIGTERM)


def models(home, *arguments):
    return json.loads(mavex(home, "models", *arguments, "--json").stdout)


def check_answers(client, release):
    until(lambda: client.ask(CAT, "What animal is this?").release == release)
    assert {asked: client.ask(*asked).answer for asked in ANSWERS} == ANSWERS
    best = client.ask(CAT, "What sound does this pet make?").candidates[0]
    if release == "1":  # a newer one may read its answer from the documents alone
        assert {item.source for item in best.evidence} == {"wikipedia", "conceptnet", "images", "solved", "documents"}
    assert "documents" in {item.source for item in best.evidence}


@pytest.mark.parametrize("commit", ["8cb93e3"])
def test_a_released_home_is_served_and_works_beside_a_new_release(commit, new_home, tmp_path):
    home, data, python = new_home("released"), tmp_path / "data", released.install(commit, tmp_path / "old")
    released.python(python, home, WRITE_STARTER, tmp_path, data)
    (data / "documents").mkdir()
    (data / "documents" / "cats.md").write_text("# Cats\n\nThe sound that a pet cat makes is a meow.\n")
    (config := tmp_path / "config.yaml").write_text(f"{CONFIG}models: {tiny('owlvit', 'siglip')}")
    first = json.loads(released.mavex(python, home, "run", "--data", data, "--config", config, "--json"))
    history = json.loads(released.mavex(python, home, "models", "history", "--json"))
    shutil.rmtree(tmp_path / "old")

    assert models(home, "history") == history
    assert [(row["release"], row["aliases"]) for row in models(home, "list")] == [("1", ["champion"])]
    assert models(home, "show", "1")["verdicts"] == first["verdicts"]
    for view in ("proposal", "knowledge"):
        rows = pq.read_table(FeatureFiles(home.features, view).folder)[view].to_pylist()
        assert len([unpack(row, RESULTS[view]) for row in rows]) >= 17
    (online,) = home.features.glob("online/*/online.db")
    hits = online.stat().st_ino
    with serving(home) as client:
        check_answers(client, "1")
        assert [path.stat().st_ino for path in home.features.glob("online/*/online.db")] == [hits]

        pages = [Paragraph("Wash it by hand.", BODY), PageBreak(), Paragraph("The drink in the cup is coffee.", BODY)]
        build_pdf(data / "documents" / "cups.pdf", pages)
        shutil.copy(CAT, data / "documents")
        config = write_config(tmp_path, knowledge={"linked_articles": 0}, **msgspec.yaml.decode(config.read_text()))
        run = mavex(home, "run", "--data", data, "--config", config, "--json")
        assert "not read, or not all of them: 1;" in run.stderr
        second = json.loads(run.stdout)
        assert (second["release"], second["alias"]) == ("2", "challenger")
        assert all(verdict["ran"] for verdict in second["verdicts"])
        report = json.loads(mavex(home, "evaluate", "1", "--data", data, "--split=calibration", "--json").stdout)
        assert report["questions"] == 6

        models(home, "promote", "2", "--reason=too few questions for the gate")
        check_answers(client, "2")
        cited = client.ask(COFFEE, "What drink is in the cup?").candidates[0].evidence
        assert "documents/cups.pdf#page=2" in [item.reference for item in cited]
        judged = client.validate(COFFEE, "How cold is it?", ["20 C", "-20 C", "20 °C"]).candidates
        assert {candidate.answer for candidate in judged} == {"20 C", "-20 C"}
        models(home, "rollback")
        check_answers(client, "1")
        assert models(home, "clean", "--keep=1")["releases"] == []
        check_answers(client, "1")

        newer = fetch_release(home, Registry(home), "2")
        third = register_variant(home, newer, calibration=replace(read_release(newer).calibration, threshold=0.5))
        models(home, "promote", "2", "--reason=to push the first one out")
        models(home, "promote", third, "--override", "--reason=to push the first one out")
        until(lambda: not read_status(home).disagreements)
        cleaned = models(home, "clean", "--keep=1")
        assert (cleaned["releases"], bool(cleaned["folders"])) == (["1"], True)
        assert not (home.root / "deployments" / "1").exists()
        check_answers(client, third)
    assert models(home, "history")[: len(history)] == history
