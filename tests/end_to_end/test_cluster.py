"""The pipeline and a server on real MinIO, Redis and MLflow. Each task, and the server, starts with an empty home.

Each test starts with release 1 live, and makes the other releases that it needs. BLIP is the only generator.
"""

import json
import re
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest
import tritonclient.grpc as triton
import urllib3
from commands import mavex, start
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families
from releases import register_variant
from sharing import share_models, upload
from small_models import write_config
from starter_set import starter_folder
from tiny_models import tiny
from tritonclient.utils import InferenceServerException
from waiting import until

from mavex import Client, MavexError, Tls, UnavailableError
from mavex.core.sample_photos import starter_photo
from mavex.evaluation.drift import profile_path
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.status import read_status
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.storage.store import listing_path
from mavex.supervisor.exposure import Exposure
from mavex.training.drift import measure_drift

CAT, QUESTION = starter_photo("chelsea.png"), "What sound does this pet make?"
# What each release's answers look like: its generators set the number of candidates, and its validator `confident`.
MARKS = {"1": (5, False)}


@pytest.fixture(scope="module")
def site(new_site, new_home, services, tmp_path_factory):
    """The bucket gets the pretrained models from a home that has them, as from an earlier run."""
    folder, at, seed = tmp_path_factory.mktemp("cluster"), new_site(), new_home()
    config = write_config(folder, models=tiny(), training={"epochs": 2}, knowledge={"linked_articles": 0})
    share_models(seed, at(seed.root), config)
    upload(services, starter_folder(seed), "starter")
    (folder / "tasks").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAVEX_TASK_HOMES", str(folder / "tasks"))
        patch.setenv("MAVEX_TRITON", str(Home.from_environment().cache))  # in a container, the image has it
        run = mavex(at(folder / "starter"), "run", "--data=s3://mavex/starter", "--config", config, "--json")
        yield SimpleNamespace(folder=folder, at=at, operator=at(folder / "operator"), outcome=json.loads(run.stdout))
    shutil.rmtree(folder)
    empty = at(folder)  # the seed's own copies are shared, and must stay
    for stored in (empty.models, empty.cache):
        empty.store.remove(stored)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    for name in ("server", "caller", "stranger"):
        subject = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -out {name}.crt -keyout {name}.key"
        subprocess.run(f"{command} {subject}".split(), cwd=folder, check=True, capture_output=True)
    return lambda name: (folder / f"{name}.crt", folder / f"{name}.key")


@contextmanager
def serving(home, certificates):
    (certificate, key), (caller, _) = certificates("server"), certificates("caller")
    flags = [f"--tls-certificate={certificate}", f"--tls-key={key}", f"--tls-client-ca={caller}", "--log-requests"]
    with start(home, "serve", *flags, *(f"--{name}-port=0" for name in ("grpc", "http", "metrics"))) as process:
        try:
            line = re.match(
                r"Serving release (\d+) .* (\S+) \(HTTP on (\d+), metrics on (\d+)", process.stdout.readline()
            )
            assert line, process.stderr.read()
            with Client(line[2], tls=Tls(certificate, *certificates("caller"))) as client:
                yield SimpleNamespace(
                    client=client, pid=process.pid, release=line[1], url=line[2], http=line[3], metrics=line[4]
                )
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


@pytest.fixture(scope="class")
def server(site, certificates):
    promote(site, "1")
    with serving(site.at(site.folder / "replica"), certificates) as running:
        yield running


@contextmanager
def steady_load(server):
    """Yields the answers so far. Afterwards no call may have failed, and no answer may mix two releases."""
    answers, failures, ended = [], [], threading.Event()

    def call():
        while not ended.wait(0.2):
            try:
                answers.append(server.client.ask(CAT, QUESTION))
            except MavexError as error:
                failures.append(error)

    callers = [threading.Thread(target=call) for _ in range(2)]
    for caller in callers:
        caller.start()
    try:
        until(lambda: answers or failures)
        yield answers
    finally:
        ended.set()
        for caller in callers:
            caller.join()
    assert failures == []
    assert all((len(one.candidates), one.confident) == MARKS[one.release] for one in answers)


def promote(site, version):
    Reconciler(site.operator, Registry(site.operator)).promote(version, "test", "for a test", override=True)


def new_release(site, confident=False, candidates=5, weights=None):
    """A variant of release 1 that its answers give away."""
    home = site.operator
    first = read_release(folder := fetch_release(home, Registry(home), "1"))
    config = replace(first.recipe.config, candidates=replace(first.recipe.config.candidates, count=candidates))
    calibration = replace(first.calibration, threshold=(-1 if confident else 3) * len(MARKS))
    version = register_variant(
        home, folder, weights, calibration=calibration, recipe=replace(first.recipe, config=config)
    )
    MARKS[version] = candidates, confident
    return version


def go_live(site, server, version):
    promote(site, version)
    until(lambda: metrics(server).get(("mavex_live_release", version)) and len(members(server)) == 5)


def members(server):
    """Each member's process, by name."""
    found = {}
    for child in psutil.Process(server.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # one that is being unloaded
            if (command := child.cmdline()) and "mavex.serving.member" in command:
                found[re.search(r"models/([\w-]+)", " ".join(command))[1]] = child.pid
    return found


def metrics(server):
    text = urllib3.request("GET", f"http://127.0.0.1:{server.metrics}/metrics").data.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_the_pipeline_leaves_everything_in_the_services(site):
    assert [site.outcome[key] for key in ("release", "alias", "proposed", "retrieved")] == ["1", "champion", 17, 17]
    assert site.outcome["verdicts"][1]["result"] == "pass"
    assert [path.name for path in (site.folder / "starter").iterdir()] == ["runs"]
    assert list((site.folder / "tasks").iterdir()) == []


class TestOneServer:
    @pytest.fixture(autouse=True)
    def on_the_first_release(self, site, server):
        go_live(site, server, "1")

    def test_only_a_caller_with_a_trusted_certificate_is_answered(self, server, certificates):
        assert server.client.ask(CAT, QUESTION).release == "1"
        ca = certificates("server")[0]
        for tls in (False, Tls(ca), Tls(ca, *certificates("stranger"))):
            with Client(server.url, timeout=10, tls=tls) as client, pytest.raises(UnavailableError):
                client.ask(CAT, QUESTION)

    def test_a_caller_cannot_control_the_server(self, server, certificates):
        certificate, key = map(str, certificates("caller"))
        tls = {
            "root_certificates": str(certificates("server")[0]),
            "private_key": key,
            "certificate_chain": certificate,
        }
        with triton.InferenceServerClient(server.url, ssl=True, **tls) as plain:
            for control in (plain.load_model, plain.unload_model):
                with pytest.raises(InferenceServerException, match="not allowed"):
                    control("mavex")
            for control in (plain.get_log_settings, plain.get_trace_settings, plain.get_system_shared_memory_status):
                with pytest.raises(InferenceServerException, match="restricted"):
                    control()
        for path in ("repository/models/mavex/unload", "logging"):
            assert urllib3.request("POST", f"http://127.0.0.1:{server.http}/v2/{path}", json={}).status >= 400
        assert server.client.propose(CAT, QUESTION)

    def test_promotion_and_rollback_fail_no_call_and_share_the_members_that_did_not_change(self, site, server):
        home, before = site.operator, members(server)
        sure, fewer = new_release(site, confident=True), new_release(site, candidates=2)
        with steady_load(server) as answers:
            promote(site, sure)
            until(lambda: answers[-1].release == sure)
            kept = dict(members(server).items() & before.items())
            assert {name.partition("-")[0] for name in kept} >= {"propose", "retrieve"}
            mavex(home, "models", "rollback")
            until(lambda: answers[-1].release == "1")
            go_live(site, server, fewer)
            until(lambda: answers[-1].release == fewer)
        assert {name.partition("-")[0] for name in members(server).keys() & before.keys()} == {"read"}

    def test_a_release_that_cannot_load_never_answers(self, site, server):
        home, corrupt = site.operator, new_release(site, weights=b"not weights")
        with steady_load(server) as answers:
            promote(site, corrupt)
            until(lambda: f"the record names {corrupt}: release {corrupt} did not load" in str(read_status(home)))
            assert metrics(server)["mavex_behind_record",] == 1
            mavex(home, "models", "rollback")
            until(lambda: not read_status(home).disagreements)
        assert {answer.release for answer in answers} == {"1"}

    def test_a_truncated_listing_in_the_bucket_ends_no_server(self, site, server):
        home, version = site.operator, new_release(site)
        listing = listing_path(fetch_release(home, Registry(home), version))
        with stopped_process(server.pid):
            promote(site, version)
            home.store.write(listing, (whole := home.store.read(listing))[:10])
        until(lambda: "files.json in s3://" in str(read_status(home)))
        assert server.client.ask(CAT, QUESTION).release == "1"
        home.store.write(listing, whole)
        until(lambda: server.client.ask(CAT, QUESTION).release == version)

    def test_metrics_and_the_request_log_tell_what_was_answered(self, site, server):
        sure, unsure = new_release(site, confident=True), new_release(site)
        for version in (sure, unsure):
            go_live(site, server, version)
            server.client.ask(CAT, QUESTION)
        until(lambda: metrics(server)["mavex_answers_total", unsure], 10)
        found = metrics(server)
        assert [key for key in found if key[0] == "mavex_live_release"] == [("mavex_live_release", unsure)]
        assert found["mavex_abstentions_total", unsure] == found["mavex_answers_total", sure] == 1
        assert found["mavex_abstentions_total", sure] == 0
        assert found["nv_inference_request_success_total", "mavex", "1"] > 0
        server.client.validate(CAT, "Qzx?", ["vbnq"])
        misses = "mavex_misses_total", unsure, "wikipedia"
        until(lambda: metrics(server)[misses] > found[misses], 10)
        home = site.operator  # no run made this release, so it borrows the profile of release 1
        old, new = (profile_path(home, Registry(home).identify(version).digest) for version in ("1", unsure))
        home.store.write(new, home.store.read(old))
        until(lambda: measure_drift(home, []), 30)
        assert [(drift.of, drift.release) for drift in measure_drift(home, [])] == [("logged requests", unsure)]

    def test_with_the_services_down_serving_goes_on_and_promotion_refuses(self, site, server, services):
        promotion = "models", "promote", new_release(site)
        with steady_load(server) as answers:
            with stopped(services, "minio", "redis"):
                assert "cannot use s3://" in mavex(site.operator, *promotion, expect=1).stderr
                until(lambda: metrics(server)["mavex_behind_record",] == 1)
            with stopped(services, "mlflow"):
                assert "cannot use the registry" in mavex(site.operator, *promotion, expect=1).stderr
                until(lambda: metrics(server)["mavex_behind_record",] == 0)
        assert {(answer.release, answer.answer) for answer in answers} == {("1", answers[0].answer)}


@contextmanager
def stopped_process(pid):
    (process := psutil.Process(pid)).suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def stopped(services, *names):
    services.stop(*names)
    try:
        yield
    finally:
        services.start(*names)


def test_a_new_replica_starts_on_the_release_rolled_back_to_without_the_registry(site, certificates, services):
    for version in (kept := new_release(site), new_release(site)):
        promote(site, version)
    mavex(site.operator, "models", "rollback")
    with stopped(services, "mlflow"), serving(site.at(site.folder / "new replica"), certificates) as server:
        assert server.client.ask(CAT, QUESTION).release == kept


def test_beyond_loopback_a_server_needs_tls_and_a_client_ca(certificates):
    for given in ((), certificates("server")):
        with pytest.raises(MavexError, match="beyond loopback you must"):
            Exposure("0.0.0.0", *given)
    with pytest.raises(MavexError, match="key that matches"):
        Exposure("0.0.0.0", certificates("server")[0], *reversed(certificates("caller")))
