"""The real pipeline, Feast, MLflow and Triton on the starter set, through the commands. Nothing is mocked."""

import asyncio
import csv
import io
import json
import os
import re
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np
import pillow_heif
import psutil
import pytest
import tritonclient.grpc as triton
from commands import mavex, serving_release
from mlflow import MlflowClient
from PIL import Image
from small_models import write_config
from starter_set import starter_folder
from tiny_models import tiny
from tritonclient.utils import InferenceServerException
from wire import http_request, post

from mavex import AsyncClient, Client, InvalidInputError, OverloadedError
from mavex.api.client import to_inputs
from mavex.api.limits import MAX_PHOTO_BYTES
from mavex.core.sample_photos import starter_photo
from mavex.data.ingest import read_rows
from mavex.data.validation import validate
from mavex.feature_repo.online import OnlineHits
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.method.retrieval.search import Sentence, hits_key
from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models
from mavex.release.answerer import Answerer
from mavex.release.copies import release_folder
from mavex.release.deployment import current
from mavex.storage.home import Home
from mavex.training.features import load_inquiries

CAT, QUESTION = starter_photo("chelsea.png"), "What sound does this pet make?"


@pytest.fixture(scope="module")
def home(new_home):
    return new_home("end to end")


@pytest.fixture(scope="module")
def first_run(home):
    config = write_config(home.root, models=tiny("owlvit", "siglip"), shards=2, training={"patience": 12})
    return mavex(home, "run", "--data", starter_folder(home), "--config", config, "--json")


@pytest.fixture(scope="module")
def server(home, first_run):
    with serving_release(home) as served:
        process = served.process
        children = psutil.Process(process.pid).children(recursive=True)
        yield SimpleNamespace(url=served.url, http=served.http, processes=[psutil.Process(process.pid), *children])
        with Client(served.url) as client, ThreadPoolExecutor(4) as callers:  # calls in flight outlast Ctrl-C
            calls = [callers.submit(client.ask, CAT, QUESTION) for _ in range(4)]
            next(as_completed(calls))
            process.send_signal(signal.SIGINT)
            assert [call.result().answer for call in calls] == ["meow"] * 4
        process.wait(120)
    assert process.returncode == 0
    assert "HTTP service connections" not in max(home.logs.glob("triton-*.log")).read_text()
    assert [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.fixture(scope="module")
def url(server):
    return server.url


@pytest.fixture
def client(url):
    with Client(url) as opened:
        yield opened


def infer(url, ensemble, **values):
    inputs = [
        triton.InferInput(name, [1, 1], "BYTES").set_data_from_numpy(np.array([[value]], object))
        for name, value in values.items()
    ]
    with triton.InferenceServerClient(url) as plain:
        return plain.infer(ensemble, inputs)


def test_the_first_run_registers_a_champion_with_its_lineage_and_curves(home, first_run):
    outcome = json.loads(first_run.stdout)
    assert [outcome[key] for key in ("release", "alias", "proposed", "retrieved")] == ["1", "champion", 17, 17]
    verdicts = {verdict["gate"]: verdict["result"] for verdict in outcome["verdicts"]}
    assert verdicts == {"quality": "inconclusive", "serving": "pass"}  # the starter set is too small to judge on
    assert re.search(r"Candidates 2/2: (\d+)/\1", first_run.stderr)
    uri = f"sqlite:///{home.mlflow}/mlflow.db"
    mlflow = MlflowClient(uri, uri)
    run = mlflow.get_run(mlflow.get_model_version_by_alias("mavex", "champion").run_id)
    assert run.data.params["config.training.epochs"] == "12"
    assert {"lineage.splits.train", "snapshot.wikipedia", "models.blip", "precision"} <= set(run.data.params)
    stored = [file.path for file in mlflow.list_artifacts(run.info.run_id, "release")]
    assert sorted(stored) == ["release/release.json", "release/validator.safetensors"]  # no pickle
    assert len(mlflow.get_metric_history(run.info.run_id, "calibration_loss")) == 12
    assert run.data.metrics["run/test.accuracy.mean"] == outcome["report"]["accuracy"]["mean"]


def test_an_unchanged_run_ends_early_and_says_so(home, first_run):
    config = home.root / "small.yaml"
    again = json.loads(mavex(home, "run", "--data", starter_folder(home), "--config", config, "--json").stdout)
    assert (again["new"], again["decision"]) == (False, "Nothing is new since release 1, which is the champion.")
    unchanged = {"read": 0, "proposed": 0, "retrieved": 0, "new": False, "decision": again["decision"]}
    assert again == json.loads(first_run.stdout) | unchanged
    assert not list(max(home.runs.glob("2*")).rglob("train-validator*"))
    assert [row["aliases"] for row in json.loads(mavex(home, "models", "list", "--json").stdout)] == [["champion"]]


def test_evaluate_repeats_the_runs_figures(home, first_run):
    report = json.loads(mavex(home, "evaluate", "--data", starter_folder(home), "--json").stdout)
    assert report == json.loads(first_run.stdout)["report"]
    assert "fewer than 30 questions" in report["caveat"]
    assert [json.loads(path.read_text()) for path in home.reports.glob("*.json")] == [report]
    (page,) = home.reports.glob("*.html")
    assert [logged.read_text() for logged in home.mlflow.rglob(page.name)] == [page.read_text()]


def test_a_new_question_gets_an_answer_with_evidence_from_every_source(home, url):
    details = json.loads(mavex(home, "ask", CAT, QUESTION, "--url", url, "--json").stdout)
    assert (details["answer"], details["release"]) == ("meow", "1")
    assert len(details["candidates"]) == 5
    assert sum(candidate["probability"] for candidate in details["candidates"]) == pytest.approx(1)
    sources = {item["source"] for item in details["candidates"][0]["evidence"]}
    assert sources == {"wikipedia", "conceptnet", "images", "solved"}
    assert "A meow is the sound that a cat makes" in mavex(home, "ask", CAT, QUESTION, "--url", url).stdout


def test_served_answers_equal_offline_ones_from_the_online_store_and_from_the_index(home, client, tmp_path):
    questions = validate(read_rows(starter_folder(home)), tmp_path)[::3]
    answerer = Answerer(release_folder(home, current(home).live), "1")
    offline = answerer.answer(load_inquiries(home, answerer.release.recipe, questions))

    def check():
        for question, expected in zip(questions, offline, strict=True):
            served = client.ask(question.photo, question.text)
            assert (served.answer, served.confidence) == (expected.answer, pytest.approx(expected.confidence, abs=0.02))

    check()
    with closing(sqlite3.connect(next(home.features.rglob("online.db")))) as online, online:
        assert online.execute("DELETE FROM mavex_hits").rowcount > 50
    check()


def test_the_server_reads_the_online_store_before_the_index(home, client):
    recipe = Answerer(release_folder(home, current(home).live), "1").release.recipe
    encoder = SentenceEncoder(choose_engine(home, recipe.config.inference), Models(home, recipe.models))
    text = "A yowl is a sound that a pet cat makes."  # in no index
    planted = Sentence("wikipedia", text, "test:planted", *encoder.embed([text]))
    key = hits_key("yowl", recipe.config.retrieval.search_depth)
    OnlineHits(home, recipe, materialise=True).write({key: (planted,)})
    assert text in [item.text for item in client.validate(CAT, QUESTION, ["yowl"]).candidates[0].evidence]


def test_an_online_store_that_is_truncated_under_the_server_fails_no_call(home, first_run, tmp_path):
    copy = Home(shutil.copytree(home.root, tmp_path / "copy", symlinks=True))
    (database,) = copy.features.rglob("online.db")
    with serving_release(copy) as server, Client(server.url) as client:
        before = client.ask(CAT, QUESTION)
        os.truncate(database, 5000)
        after = client.ask(CAT, QUESTION)
        assert (after.answer, after.confidence) == (before.answer, pytest.approx(before.confidence, abs=0.02))
        assert client.ask(starter_photo("rocket.jpg"), "Where does this go?").answer


def test_generator_then_validator_equals_the_whole_ensemble(url):
    asked = {"IMAGE": CAT.read_bytes(), "QUESTION": QUESTION.encode()}
    whole, proposed = infer(url, "mavex", **asked), infer(url, "candidate_generator", **asked)
    validated = infer(url, "answer_validator", **asked, CANDIDATES=proposed.as_numpy("CANDIDATES").item())
    assert proposed.as_numpy("RELEASE").tolist() == [[b"1"]]
    assert whole.as_numpy("ANSWER").tolist() == validated.as_numpy("ANSWER").tolist() == [[b"meow"]]
    assert (whole.as_numpy("CONFIDENCE").shape, whole.as_numpy("CONFIDENCE").dtype) == ((1, 1), np.float32)
    assert validated.as_numpy("CONFIDENCE") == pytest.approx(whole.as_numpy("CONFIDENCE"), abs=0.01)


def test_given_candidates_keep_their_spelling_and_a_lone_wrong_one_is_doubted(home, url, client):
    chosen = client.validate(CAT, QUESTION, ["Oink", "Meow!", "meows", "🐈 <image> [SEP]"])
    assert chosen.answer == "Meow!"
    assert {candidate.answer for candidate in chosen.candidates} == {"Oink", "Meow!", "🐈 <image> [SEP]"}
    lone = json.loads(mavex(home, "ask", CAT, QUESTION, "--candidate", "tractor", "--url", url, "--json").stdout)
    assert (lone["answer"], lone["confident"]) == ("tractor", False)
    assert lone["confidence"] < 0.1


@pytest.mark.parametrize(
    "question", ["?", "WHY", 'title:"cat" AND -dog*', "¿Qué animal es? 🐈", "cat, " * 200, "\u200b"]
)
def test_odd_questions_are_answered(client, question):
    assert 0 <= client.ask(CAT, question).confidence <= 1


def test_a_10_mb_photo_that_ends_in_zeros_arrives_whole(client):
    picture = Image.open(CAT).resize((2200, 1600))
    picture.paste((0, 0, 0), (0, 0, 2200, 20))  # a BMP's last row is its top one
    picture.save(file := io.BytesIO(), "BMP")
    assert client.propose(file.getvalue(), "What animal is this?")[0] == "cat"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"IMAGE": b"not a photo"}, "the photo is not a JPEG"),
        ({"QUESTION": b" "}, "the question is empty"),
        ({"QUESTION": b"caf\xe9?"}, "the question is not UTF-8"),
        ({"QUESTION": b"a" * 1001}, "the limit is 1,000"),
        ({"CANDIDATES": b"cat, dog"}, "CANDIDATES must be a JSON list"),
        ({"CANDIDATES": b"[]"}, "give 1 to 20"),
    ],
)
def test_bad_input_is_invalid_argument(url, change, message):
    good = {"IMAGE": CAT.read_bytes(), "QUESTION": b"What?", "CANDIDATES": b'["cat"]'}
    with pytest.raises(InferenceServerException, match=message) as raised:
        infer(url, "answer_validator", **good | change)
    assert raised.value.status() == "StatusCode.INVALID_ARGUMENT"


def test_a_truncated_photo_fails_alone(url):
    async def ask_together(photos):
        async with AsyncClient(url) as client:
            return await asyncio.gather(*(client.ask(photo, QUESTION) for photo in photos), return_exceptions=True)

    results = asyncio.run(ask_together([CAT] * 3 + [CAT.read_bytes()[:5000]] + [CAT] * 4))
    refused = results.pop(3)
    assert isinstance(refused, InvalidInputError)
    assert str(refused).startswith("the photo cannot be decoded")
    with Client(url) as client:
        alone = client.ask(CAT, QUESTION)
    assert [(one.answer, one.confidence) for one in results] == [
        ("meow", pytest.approx(alone.confidence, abs=0.01))
    ] * 7


def test_overload_is_unavailable_and_passes(client):
    def propose(_):
        try:
            return client.propose(CAT, QUESTION)[0]
        except OverloadedError:
            return "unavailable"

    with ThreadPoolExecutor(60) as callers:
        assert set(callers.map(propose, range(60))) == {"meow", "unavailable"}
    assert propose(0) == "meow"


def test_predict_streams_a_file_with_a_bad_row(home, url, tmp_path):
    pillow_heif.from_pillow(Image.open(CAT)).save(tmp_path / "cat.jpg")  # HEIC, misnamed
    (table := tmp_path / "asked.csv").write_text(f"image,question\nasked.csv,Why?\ncat.jpg,{QUESTION.upper()[:-1]}\n")
    mavex(home, "predict", table, "--output", tmp_path / "out.csv", "--url", url)
    bad, good = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (bad["error"][:30], good["answer"]) == ("row 2: the photo is not a JPEG", "meow")


def test_requests_whose_callers_have_gone_are_dropped(url, client):
    def work():
        """Triton counts a request that a member drops as a success, so its count would not tell."""
        with triton.InferenceServerClient(url) as plain:
            members = plain.get_inference_statistics().model_stats
        return sum(one.inference_stats.compute_infer.ns for one in members if one.name.startswith("propose"))

    def leave(_):
        with triton.InferenceServerClient(url) as hasty, suppress(InferenceServerException):
            hasty.infer("mavex", to_inputs(CAT, QUESTION), client_timeout=0.5)  # Triton is given no timeout

    before = work()
    client.propose(CAT, QUESTION)
    one = work() - before
    with ThreadPoolExecutor(25) as callers:
        list(callers.map(leave, range(25)))
    client.propose(CAT, QUESTION)  # behind them in the queue
    assert work() - before < 12 * one  # of 27


def test_a_request_that_waits_past_its_own_timeout_is_dropped(url):
    def ask(_):
        with triton.InferenceServerClient(url) as plain:
            plain.infer("candidate_generator", to_inputs(CAT, QUESTION), timeout=100_000)

    with (
        ThreadPoolExecutor(10) as callers,
        pytest.raises(InferenceServerException, match=r"UNAVAILABLE.* timeout expired"),
    ):
        list(callers.map(ask, range(10)))


def test_http_and_streams_are_answered_too(server):
    reply = post(server.http, *http_request(IMAGE=CAT.read_bytes(), QUESTION=QUESTION.encode()))
    assert {one["name"]: one["data"] for one in reply.json()["outputs"]}["ANSWER"] == ["meow"]
    assert post(server.http, *http_request(IMAGE=b"text", QUESTION=b"What?")).status == 400
    replies = SimpleQueue()
    with triton.InferenceServerClient(server.url) as plain:
        plain.start_stream(lambda result, error: replies.put(error or result))
        for photo in (b"text", CAT):
            plain.async_stream_infer("mavex", to_inputs(photo, QUESTION))
        assert "the photo is not a JPEG" in replies.get(timeout=120).message()
        assert replies.get(timeout=120).as_numpy("ANSWER").item() == b"meow"


def test_input_far_past_the_limits_is_refused_under_a_cap_on_memory(server, client):
    """Each is larger than what the processes that receive requests may still allocate."""
    receivers = [one for one in server.processes if one.name() in ("mavex", "tritonserver")]
    limits = {one: one.rlimit(psutil.RLIMIT_DATA) for one in receivers}
    try:
        for one, (_, hard) in limits.items():
            one.rlimit(psutil.RLIMIT_DATA, (one.memory_info().data + 6 * MAX_PHOTO_BYTES, hard))
        for name, field in (("IMAGE", "the photo"), ("QUESTION", "the question"), ("CANDIDATES", "the candidates")):
            asked = {"IMAGE": CAT.read_bytes(), "QUESTION": b"What?", name: bytes(250_000_000)}
            with pytest.raises(InferenceServerException, match=rf"INVALID_ARGUMENT\] {field} ha\w+ 250,000,000 bytes"):
                infer(server.url, "answer_validator", **asked)
            assert post(server.http, *http_request(**asked)).json()["error"].startswith(field)
        assert (len(receivers), client.ask(CAT, QUESTION).answer) == (2, "meow")
    finally:
        for one, limit in limits.items():
            one.rlimit(psutil.RLIMIT_DATA, limit)


def test_the_largest_photos_leave_no_memory_behind(server):
    def refuse(_):
        with pytest.raises(InferenceServerException, match="the photo is not a JPEG"):
            infer(server.url, "mavex", IMAGE=bytes(MAX_PHOTO_BYTES), QUESTION=b"What?")

    def held():
        memory = [one.memory_info() for one in server.processes if one.name() in ("mavex", "tritonserver")]
        return sum(one.rss - one.shared for one in memory)

    before = held()
    with ThreadPoolExecutor(10) as callers:
        list(callers.map(refuse, range(10)))
    for _ in range(10):
        refuse(0)
    assert held() - before < 6 * MAX_PHOTO_BYTES


def test_the_server_listens_on_loopback_only_and_triton_only_for_its_metrics(server):
    listening = [
        (process.name(), one.laddr.ip)
        for process in server.processes
        for one in process.net_connections()
        if one.status == "LISTEN"
    ]
    assert sorted(listening) == [("mavex", "127.0.0.1")] * 3 + [("tritonserver", "127.0.0.1")]
