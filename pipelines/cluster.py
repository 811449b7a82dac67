"""Compiles the pipeline for a cluster. The names here are those of the manifests in `infra/`."""

from pathlib import Path
from typing import Any

from kfp import compiler, kubernetes

from mavex.components.image import IMAGE
from mavex.components.task import TASK_HOMES
from mavex.models.engine import NEEDS_GPU
from mavex.pipelines.training import build_pipeline
from mavex.storage.s3 import KEYS, PREFIX

SETTINGS, SECRET = "mavex", "mavex"
SETTING_KEYS = ("MAVEX_STORE", "MAVEX_MLFLOW", "MAVEX_REDIS", "AWS_REGION", "MLFLOW_TRACKING_USERNAME")
SECRET_KEYS = ("MAVEX_REDIS_PASSWORD", "MLFLOW_TRACKING_PASSWORD")
# Amazon's own S3 needs no endpoint, and a role needs no keys.
OPTIONAL_SETTINGS, OPTIONAL_SECRETS = ("AWS_ENDPOINT_URL",), (*KEYS, "MAVEX_READER_KEY", "MAVEX_GENERATOR_KEY")
SCRATCH, USER, GPU = "/scratch", 10001, "nvidia.com/gpu"


def compile_pipeline(path: Path, image: str = IMAGE, *, gpu: bool = True) -> None:
    def equip(task: Any) -> None:
        task.container_spec.image = image
        task.set_cpu_request("2").set_memory_request("8G").set_env_variable(TASK_HOMES, SCRATCH)
        if gpu and task.name == "train-validator":
            task.set_accelerator_type(GPU).set_accelerator_limit(1).set_env_variable(NEEDS_GPU, "1")
            kubernetes.add_toleration(task, GPU, "Exists", effect="NoSchedule")
        kubernetes.empty_dir_mount(task, "scratch", SCRATCH)
        kubernetes.empty_dir_mount(task, "shm", "/dev/shm", medium="Memory", size_limit="1Gi")  # the gate's Triton
        kubernetes.use_config_map_as_env(task, SETTINGS, _variables(SETTING_KEYS))
        kubernetes.use_config_map_as_env(task, SETTINGS, _variables(OPTIONAL_SETTINGS), optional=True)
        kubernetes.use_secret_as_env(task, SECRET, _variables(SECRET_KEYS))
        kubernetes.use_secret_as_env(task, SECRET, _variables(OPTIONAL_SECRETS), optional=True)
        kubernetes.add_pod_label(task, "mavex/role", "task")
        kubernetes.add_pod_label(task, "sidecar.istio.io/inject", "false")
        kubernetes.set_security_context(task, run_as_user=USER, run_as_group=USER, run_as_non_root=True)

    compiler.Compiler().compile(build_pipeline(equip, parallelism=0), str(path))


def _variables(keys: tuple[str, ...]) -> dict[str, str]:
    """Kubeflow's launcher runs in the task's container, and would send its own artifacts where plain AWS_* point."""
    return {key: PREFIX * key.startswith("AWS_") + key for key in keys}
