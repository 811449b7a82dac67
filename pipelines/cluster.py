"""Compiles the pipeline for a cluster. The names here are those of the manifests in `infra/`."""

from pathlib import Path
from typing import Any

from kfp import compiler, kubernetes

from mavex.components.image import IMAGE
from mavex.components.task import TASK_HOMES
from mavex.pipelines.training import build_pipeline

SETTINGS, SECRET = "mavex", "mavex"
SETTING_KEYS = ("MAVEX_STORE", "MAVEX_MLFLOW", "MAVEX_REDIS", "AWS_ENDPOINT_URL", "AWS_REGION")
SECRET_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "MAVEX_REDIS_PASSWORD")
SCRATCH, USER = "/scratch", 10001


def compile_pipeline(path: Path, image: str = IMAGE, *, gpu: bool = True) -> None:
    def equip(task: Any) -> None:
        task.container_spec.image = image
        task.set_cpu_request("2").set_memory_request("8G").set_env_variable(TASK_HOMES, SCRATCH)
        if gpu and task.name == "train-validator":
            task.set_accelerator_type("nvidia.com/gpu").set_accelerator_limit(1)
        kubernetes.empty_dir_mount(task, "scratch", SCRATCH)
        kubernetes.empty_dir_mount(task, "shm", "/dev/shm", medium="Memory", size_limit="1Gi")  # the gate's Triton
        kubernetes.use_config_map_as_env(task, SETTINGS, {key: key for key in SETTING_KEYS})
        kubernetes.use_secret_as_env(task, SECRET, {key: key for key in SECRET_KEYS})
        kubernetes.add_pod_label(task, "mavex/role", "task")
        kubernetes.set_security_context(task, run_as_user=USER, run_as_group=USER, run_as_non_root=True)

    compiler.Compiler().compile(build_pipeline(equip, parallelism=0), str(path))
