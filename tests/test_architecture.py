import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import msgspec
import pytest
import yaml

from mavex.answers import Answer
from mavex.pipelines.training import compile_pipeline

COMPILED = files("mavex.pipelines") / "training.yaml"


def imported_by(*modules):
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_method_imports_no_infrastructure():
    method = (
        "mavex.candidates.proposer",
        "mavex.retrieval.retriever",
        "mavex.validator.training",
        "mavex.validator.answerer",
    )
    packages = {f"mavex.{name}" for name in ("components", "pipelines", "serving", "feature_repo")}
    assert not imported_by(*method) & {"kfp", "feast", "mlflow", "tritonclient", *packages}


@pytest.mark.parametrize("module", ["mavex.cli.main", "mavex.cli.ask"])
def test_callers_import_no_model_library(module):
    assert not imported_by(module) & {"torch", "transformers", "openvino", "spacy", "pandas"}


def test_the_compiled_pipeline_is_current(tmp_path):
    compile_pipeline(str(tmp_path / "training.yaml"))
    assert (tmp_path / "training.yaml").read_text() == COMPILED.read_text(), "run `make generate`"


def test_the_compiled_pipeline_fans_out_asks_for_a_gpu_and_caches_nothing():
    pipeline = next(yaml.safe_load_all(COMPILED.read_text()))
    tasks = pipeline["root"]["dag"]["tasks"]
    assert "parameterIterator" in tasks["for-loop-1"]
    assert not any(task.get("cachingOptions", {}).get("enableCache") for task in tasks.values())
    training = pipeline["deploymentSpec"]["executors"]["exec-train-validator"]["container"]
    assert training["resources"]["accelerator"]["resourceType"] == "nvidia.com/gpu"


def test_the_documented_schema_is_current():
    documented = json.loads((Path(__file__).parents[1] / "docs" / "answer.schema.json").read_text())
    assert documented == msgspec.json.schema(Answer), "run `make generate`"
