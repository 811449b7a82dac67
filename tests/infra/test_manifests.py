"""A real Kubernetes API server, and Compose's own parser, judge `infra/`. No container runs."""

import importlib
import json
import os
import re
import secrets
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from check_pins import unpinned

from loopback.ports import free_ports
from mavex.core.child_process import child_process
from mavex.core.conda import install_programs
from mavex.pipelines.cluster import SETTING_KEYS
from mavex.storage.home import Home

INFRA = Path(__file__).parents[2] / "infra"
PACKAGES = ("kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "etcd 3.*", "docker-compose 5.*")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return install_programs(PACKAGES, tmp_path_factory.mktemp("programs"), Home.from_environment().cache / "conda")


@pytest.fixture(scope="module")
def kubectl(programs, tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("cluster"), secrets.token_hex()
    clients, peers, port = free_ports(3)
    (folder / "tokens.csv").write_text(f"{token},test,1,system:masters\n")
    (folder / "kubeconfig").touch()
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key", "2048"], check=True, capture_output=True)
    etcd = f"""{programs}/etcd --data-dir=etcd --listen-peer-urls=http://127.0.0.1:{peers}
        --initial-advertise-peer-urls=http://127.0.0.1:{peers} --initial-cluster=default=http://127.0.0.1:{peers}
        --listen-client-urls=http://127.0.0.1:{clients} --advertise-client-urls=http://127.0.0.1:{clients}"""
    server = f"""{programs}/kube-apiserver --etcd-servers=http://127.0.0.1:{clients} --cert-dir=certificates
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --secure-port={port}
        --token-auth-file=tokens.csv --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount
        --service-account-issuer=test --service-account-key-file=accounts.key
        --service-account-signing-key-file=accounts.key"""
    options = f"""--kubeconfig=kubeconfig --cache-dir=cache --server=https://127.0.0.1:{port} --token={token}
        --certificate-authority=certificates/apiserver.crt --warnings-as-errors"""

    def call(*arguments, content=None):
        command = [programs / "kubectl", *options.split(), *arguments]
        return subprocess.run(command, input=content, cwd=folder, capture_output=True, text=True)

    with (
        child_process(etcd.split(), {}, log := folder / "log", folder),
        child_process(server.split(), {}, log, folder) as process,
    ):
        deadline = time.monotonic() + 180
        while call("get", "--raw=/readyz").returncode:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.5)
        assert call("apply", "-f", INFRA / "kubernetes" / "base" / "namespace.yaml").returncode == 0
        yield call


def objects(kubectl, overlay):
    return list(yaml.safe_load_all(kubectl("kustomize", INFRA / "kubernetes" / overlay).stdout))


def pods(kubectl, overlay):
    """The restricted level only warns about a workload. It refuses a pod."""
    found = {}
    for one in objects(kubectl, overlay):
        if template := one.get("spec", {}).get("template"):
            claims = [claim["metadata"]["name"] for claim in one["spec"].get("volumeClaimTemplates", [])]
            volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
            spec = template["spec"] | {"volumes": template["spec"].get("volumes", []) + volumes}
            found[one["metadata"]["name"]] = {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": one["metadata"],
                "spec": spec,
            }
    return found


def dry_run(kubectl, documents):
    return kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", content=yaml.safe_dump_all(documents))


@pytest.mark.parametrize("overlay", ["base", "gpu"])
def test_the_manifests_and_their_pods_are_accepted_at_the_restricted_level(kubectl, overlay):
    made = pods(kubectl, overlay)
    result = dry_run(kubectl, [*objects(kubectl, overlay), *made.values()])
    assert (result.returncode, result.stderr) == (0, "")
    assert made.keys() == {"s3", "bucket", "postgres", "redis", "mlflow", "reconciler", "triton"}
    assert ("nvidia.com/gpu" in made["triton"]["spec"]["containers"][0]["resources"]["limits"]) == (overlay == "gpu")


def test_the_api_server_does_refuse_a_pod_that_may_be_root(kubectl):
    pod = pods(kubectl, "base")["triton"]
    del pod["spec"]["securityContext"]["runAsNonRoot"]
    assert 'violates PodSecurity "restricted' in dry_run(kubectl, [pod]).stderr


def test_the_manifests_hold_no_secret_and_fit_the_pipeline_triton_and_mlflow(kubectl):
    from mlflow.server.security_utils import is_allowed_host_header

    found, made = objects(kubectl, "base"), pods(kubectl, "base")
    assert "Secret" not in {one["kind"] for one in found}
    (settings,) = [one["data"] for one in found if one["kind"] == "ConfigMap"]
    assert set(SETTING_KEYS) <= set(settings)
    (hosts,) = [part for part in made["mlflow"]["spec"]["containers"][0]["command"] if "--allowed-hosts" in part]
    assert is_allowed_host_header(hosts.partition("=")[2].split(","), settings["MAVEX_MLFLOW"].removeprefix("http://"))
    assert {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}} in made["triton"]["spec"]["volumes"]


def test_a_standalone_kubeflow_gets_the_same_settings_and_every_pod_goes_without_a_sidecar(kubectl):
    kubectl("create", "namespace", "kubeflow")
    standalone = objects(kubectl, "standalone")
    assert dry_run(kubectl, standalone).returncode == 0
    settings, base = (
        [one["data"] for one in found if "data" in one] for found in (standalone, objects(kubectl, "base"))
    )
    assert settings == base
    templates = filter(None, (one.get("spec", {}).get("template") for one in objects(kubectl, "gpu")))
    assert {one["metadata"]["labels"]["sidecar.istio.io/inject"] for one in templates} == {"false"}


def test_mlflow_has_a_login_and_the_python_that_the_files_run_can_be_imported():
    for path in (INFRA / "compose.yaml", INFRA / "kubernetes" / "base" / "mlflow.yaml"):
        assert "--app-name=basic-auth" in path.read_text()
    text = "".join(path.read_text() for path in INFRA.rglob("*") if path.is_file())
    imports = re.findall(r"from (mavex[\w.]+) import (\w+)", text)
    assert imports and all(hasattr(importlib.import_module(module), name) for module, name in imports)


def test_all_that_is_tested_is_pinned_for_the_images(tmp_path):
    pins = INFRA.parent / "constraints.txt"
    assert unpinned([pins]) == []
    (without := tmp_path / "pins.txt").write_text(re.sub(r"(?m)^numpy==.*", "", pins.read_text()))
    assert unpinned([without]) == [f"numpy=={version('numpy')}"]


def test_compose_accepts_its_file_only_with_every_secret_and_publishes_on_loopback(programs):
    def config(names):
        command = [programs / "docker-compose", "-f", INFRA / "compose.yaml", "--env-file", os.devnull, "config"]
        return subprocess.run([*command, "--format=json"], env=dict.fromkeys(names, "/x"), capture_output=True)

    names = set(re.findall(r"\$\{(\w+)", (INFRA / "compose.yaml").read_text()))
    services = json.loads(config(names).stdout)["services"].values()
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    assert all(config(names - {name}).returncode for name in names)


def test_images_are_pinned_and_the_projects_own_are_current_and_not_root():
    text = "".join(path.read_text() for path in INFRA.rglob("*") if path.is_file())
    images = set(re.findall(r"(?:image: |FROM |BASE=)(?!base |\$)(\S+)", text))
    assert all(re.search(r":\d+\.\d+", image) for image in images)
    assert {image.partition(":")[2].removesuffix("-gpu") for image in images if "mavex" in image} == {version("mavex")}
    assert all("USER 10001:10001" in path.read_text() for path in INFRA.glob("docker/*.Dockerfile"))
