import json
import subprocess
import sys
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
import yaml

from mavex.api.answers import Answer
from mavex.pipelines.cluster import compile_pipeline
from mavex.supervisor.channel import PRESENT
from mavex.supervisor.model_repository import MEMBERS, ensemble_config

COMPILED = files("mavex.pipelines") / "training.yaml"


def imported_by(*modules):
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_top_of_the_package_holds_folders_only():
    assert sorted(path.name for path in files("mavex").iterdir() if path.is_file()) == ["__init__.py", "py.typed"]


@pytest.mark.parametrize("module", ["mavex.cli.main", "mavex.cli.ask", "mavex.method.stages"])
def test_callers_and_the_list_of_stages_import_no_model_library(module):
    assert not imported_by(module) & {"torch", "transformers", "openvino", "spacy", "pandas"}


def test_the_supervisor_imports_no_model_library():
    assert not imported_by("mavex.cli.serve") & {"torch", "transformers", "spacy"}


def test_the_compiled_pipeline_is_current(tmp_path):
    compile_pipeline(tmp_path / "training.yaml")
    assert (tmp_path / "training.yaml").read_text() == COMPILED.read_text(), "run `make generate`"


def test_the_compiled_pipeline_fans_out_asks_for_a_gpu_and_caches_nothing():
    pipeline, _ = yaml.safe_load_all(COMPILED.read_text())
    graphs = [part["dag"] for part in (pipeline["root"], *pipeline["components"].values()) if "dag" in part]
    tasks = [task for graph in graphs for task in graph["tasks"].values()]
    assert sum("parameterIterator" in task for task in tasks) == 1
    assert not any(task.get("cachingOptions", {}).get("enableCache") for task in tasks)
    training = pipeline["deploymentSpec"]["executors"]["exec-train-validator"]["container"]
    assert training["resources"]["accelerator"]["resourceType"] == "nvidia.com/gpu"


def test_compiled_tasks_share_no_disk_and_take_their_keys_from_a_secret():
    pipeline, platform = yaml.safe_load_all(COMPILED.read_text())
    pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    assert pods.keys() == pipeline["deploymentSpec"]["executors"].keys()
    for pod in pods.values():
        assert "pvcMount" not in pod
        assert pod["securityContext"]["runAsNonRoot"]
        assert "MAVEX_AWS_SECRET_ACCESS_KEY" in [key["envVar"] for one in pod["secretAsEnv"] for key in one["keyToEnv"]]


@pytest.mark.parametrize(
    ("name", "line"),
    [("mavex", MEMBERS), ("answer_validator", MEMBERS), ("candidate_generator", ("read", "propose", PRESENT))],
)
def test_an_ensemble_is_a_line_of_members_in_the_stages_order(name, line):
    steps = ensemble_config(name, {member: member for member in (*MEMBERS, PRESENT)}).ensemble_scheduling.step
    assert tuple(step.model_name for step in steps) == line
    assert all({*before.output_map.values()} & {*after.input_map.values()} for before, after in pairwise(steps))


def test_the_documented_schema_is_current():
    documented = json.loads((Path(__file__).parents[1] / "docs" / "answer.schema.json").read_text())
    assert documented == json.loads(json.dumps(msgspec.json.schema(Answer))), "run `make generate`"
