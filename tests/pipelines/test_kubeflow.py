"""The Kubeflow client, against a stand-in that takes only what the published API's generated models allow."""

import json
import re
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import kfp_server_api
import pytest
from google.protobuf.json_format import ParseDict
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineSpec, PlatformSpec

from loopback.ports import free_ports
from mavex.api.errors import MavexError
from mavex.cli.main import main
from mavex.models.engine import choose_device
from mavex.pipelines.cron import to_kubeflow

# Each collection's model, and the names of its id and of its list.
COLLECTIONS = {
    "experiments": ("V2beta1Experiment", "experiment_id", "experiments"),
    "runs": ("V2beta1Run", "run_id", "runs"),
    "recurringruns": ("V2beta1RecurringRun", "recurring_run_id", "recurringRuns"),
}


def check_fields(body, model):
    published = getattr(kfp_server_api, model)
    types = {published.attribute_map[name]: kind for name, kind in published.openapi_types.items()}
    for name, value in body.items():
        if types[name].startswith("V2beta1") and isinstance(value, dict):
            check_fields(value, types[name])


def check_pipeline(body):
    pipeline = ParseDict(body["pipeline_spec"]["pipeline_spec"], PipelineSpec())
    ParseDict(body["pipeline_spec"]["platform_spec"], PlatformSpec())
    assert set(body["runtime_config"]["parameters"]) == set(pipeline.root.input_definitions.parameters)


@pytest.fixture
def health():
    return {"multi_user": True}


@pytest.fixture
def kubeflow(monkeypatch, capsys, tmp_path, health, request):
    held = {name: {} for name in COLLECTIONS}

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            if self.path.endswith("/healthz"):
                self.send_response(200)
                self.end_headers()
                return self.wfile.write(json.dumps(health).encode())
            name, key = re.match(r"/apis/v2beta1/(\w+)/?([\w-]*)", self.path).groups()
            model, id_field, list_field = COLLECTIONS[name]
            status, reply = 200, {}
            if self.headers["Authorization"] != "Bearer secret":
                status = 401
            elif self.command == "POST":
                check_fields(reply := json.loads(self.rfile.read(int(self.headers["Content-Length"]))), model)
                if name != "experiments":
                    check_pipeline(reply)
                    assert reply["experiment_id"] in held["experiments"]
                reply[id_field] = key = f"{name}-{sum(map(len, held.values()))}"
                held[name][key] = reply
            elif self.command == "DELETE":
                del held[name][key]
            else:
                reply = {list_field: list(held[name].values())}
            self.send_response(status)
            self.end_headers()
            return self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    def command(action, *arguments, expect=0):
        given = ["--endpoint", f"{scheme}://127.0.0.1:{server.server_port}", "--image=own:1", "--data=s3://data/shop"]
        assert main(["pipeline", action, *given, "--json", *map(str, arguments)]) == expect
        out, err = capsys.readouterr()
        return err if expect else json.loads(out)

    monkeypatch.setenv("MAVEX_KUBEFLOW_TOKEN", "secret")
    monkeypatch.setattr("kfp.Client._LOCAL_KFP_CONTEXT", str(tmp_path / "context.json"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if (scheme := getattr(request, "param", "http")) == "https":
            options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=kubeflow"
            options += " -addext subjectAltName=IP:127.0.0.1 -out ca.crt -keyout key"
            subprocess.run(["openssl", *options.split()], cwd=tmp_path, check=True, capture_output=True)
            (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "ca.crt", tmp_path / "key")
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield command, held
        server.shutdown()


def test_a_run_carries_the_image_the_data_and_the_config_and_caches_nothing(kubeflow, tmp_path):
    command, held = kubeflow
    (config := tmp_path / "config.yaml").write_text("release: {promotion: automatic}")
    run = held["runs"][command("submit", "--config", config, "--limit=9", "--no-gpu")["run"]]
    parameters, pipeline = run["runtime_config"]["parameters"], json.dumps(run["pipeline_spec"])
    assert (parameters["data"], parameters["limit"]) == ("s3://data/shop", 9)
    assert json.loads(parameters["config"])["release"]["promotion"] == "automatic"
    assert set(re.findall(r'"image": "(.*?)"', pipeline)) == {"own:1"}
    assert '"enableCache": true' not in pipeline
    assert "nvidia.com/gpu" not in pipeline


def test_a_schedule_runs_one_at_a_time_without_catching_up_and_replaces_its_namesake(kubeflow):
    command, held = kubeflow
    command("schedule", "--cron", "0 1 * * *")
    created = command("schedule", "--cron", "0 2 * * *")["schedule"]
    assert (list(held["recurringruns"]), len(held["experiments"])) == ([created], 1)
    schedule = held["recurringruns"][created]
    assert schedule["trigger"] == {"cron_schedule": {"cron": "0 0 2 * * *"}}
    assert (schedule["no_catchup"], int(schedule["max_concurrency"]), schedule["mode"]) == (True, 1, "ENABLE")


def test_the_training_task_must_use_its_gpu_and_the_launcher_sees_none_of_our_aws_variables(kubeflow):
    command, held = kubeflow
    spec = held["runs"][command("submit")["run"]]["pipeline_spec"]
    container = spec["pipeline_spec"]["deploymentSpec"]["executors"]["exec-train-validator"]["container"]
    pod = spec["platform_spec"]["platforms"]["kubernetes"]["deploymentSpec"]["executors"]["exec-train-validator"]
    assert {"name": "MAVEX_NEEDS_GPU", "value": "1"} in container["env"]
    assert pod["tolerations"] == [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}]
    assert pod["podMetadata"]["labels"]["sidecar.istio.io/inject"] == "false"
    variables = set(re.findall(r'"envVar": "(\w+)"', json.dumps(pod)))
    assert "MAVEX_AWS_SESSION_TOKEN" in variables
    assert not [name for name in variables if name.startswith("AWS_")]


def test_a_task_that_needs_a_gpu_and_has_none_fails(monkeypatch):
    if choose_device() == "cuda":
        pytest.skip("this machine has a GPU")
    monkeypatch.setenv("MAVEX_NEEDS_GPU", "1")
    with pytest.raises(MavexError, match="torch cannot use a GPU"):
        choose_device()


def test_a_standalone_kubeflow_gets_a_run_only_once_its_namespace_is_said_to_be_ready(kubeflow, health):
    command, held = kubeflow
    health.clear()
    assert "is standalone" in command("submit", expect=1)
    assert [command("submit", "--standalone")["run"]] == list(held["runs"])


@pytest.mark.parametrize("kubeflow", ["https"], indirect=True)
def test_a_private_authority_can_be_named(kubeflow, monkeypatch, tmp_path):
    command, held = kubeflow
    assert "CERTIFICATE_VERIFY_FAILED" in command("submit", expect=1)
    monkeypatch.setenv("MAVEX_KUBEFLOW_CA", str(tmp_path / "ca.crt"))
    assert [command("submit")["run"]] == list(held["runs"])


def test_failures_get_one_line(kubeflow, monkeypatch):
    command, held = kubeflow
    assert "s3://" in command("submit", "--data=/my/folder", expect=1)
    assert "cannot reach" in command("submit", f"--endpoint=http://127.0.0.1:{free_ports(1)[0]}", expect=1)
    monkeypatch.setenv("MAVEX_KUBEFLOW_TOKEN", "expired")
    assert "401: check MAVEX_KUBEFLOW_TOKEN" in command("submit", expect=1)
    assert not held["runs"]


@pytest.mark.parametrize(
    ("crontab", "kubeflow"),
    [
        ("*/15 0-6,22 1 JAN-mar *", "0 */15 0-6,22 1 jan-mar *"),
        (" 30  4 * * 7 ", "0 30 4 * * 0"),
        ("0 0 * * 5-7", "0 0 0 * * 0,5,6"),
        ("0 0 13 * mon-fri/2", "0 0 0 13 * 1,3,5"),
    ],
)
def test_five_fields_mean_what_they_do_in_crontab(crontab, kubeflow):
    assert to_kubeflow(crontab) == kubeflow


@pytest.mark.parametrize(
    "crontab", ["", "0 0 2 * * *", "60 * * * *", "* 5-2 * * *", "*/0 * * * *", "* * 0 * *", "* * * * fry"]
)
def test_other_schedules_are_refused(crontab):
    with pytest.raises(MavexError, match="the schedule"):
        to_kubeflow(crontab)
