"""The training pipeline. `python -m mavex.pipelines.training FILE` compiles it for a cluster."""

import sys
from typing import Any

from kfp import compiler, dsl, kubernetes

from mavex.components.calibrate_release import calibrate_release
from mavex.components.deploy_release import deploy_release
from mavex.components.evaluate_release import evaluate_release
from mavex.components.fetch_models import fetch_models
from mavex.components.index_knowledge import index_knowledge
from mavex.components.ingest_data import ingest_data
from mavex.components.plan_shards import plan_shards
from mavex.components.propose_candidates import propose_candidates
from mavex.components.register_release import register_release
from mavex.components.retrieve_knowledge import retrieve_knowledge
from mavex.components.train_validator import train_validator
from mavex.components.validate_data import validate_data

VOLUME, MOUNT = "mavex-home", "/mavex"


def build_pipeline(*, cluster: bool) -> Any:
    def place(task: Any) -> Any:
        # Kubeflow's cache keys on parameters, never on file contents. The steps key their own work by content.
        task.set_caching_options(False)
        if cluster:
            kubernetes.mount_pvc(task.set_env_variable("MAVEX_HOME", MOUNT), VOLUME, MOUNT)
        return task

    @dsl.pipeline(name="mavex-training")
    def training(data: str, config: str = "{}", limit: int = 0, starter: bool = False) -> dsl.Artifact:
        """From a data folder to a registered and deployed release."""
        checked = place(validate_data(rows=place(ingest_data(data=data)).output, limit=limit))
        models = place(fetch_models(config=config)).after(checked)
        recipe = place(index_knowledge(data=data, models=models.output)).output
        inputs = {"questions": checked.outputs["questions"], "recipe": recipe}

        # On one machine a shard uses every core, and a second at once would only double the memory.
        with dsl.ParallelFor(place(plan_shards(recipe=recipe)).output, parallelism=0 if cluster else 1) as shard:
            proposed = place(propose_candidates(**inputs, shard=shard))
            retrieved = place(retrieve_knowledge(**inputs, shard=shard)).after(proposed)

        trained = place(train_validator(**inputs, retrieved=dsl.Collected(retrieved.output)))
        if cluster:
            trained.set_accelerator_type("nvidia.com/gpu").set_accelerator_limit(1)
        release = place(calibrate_release(**inputs, weights=trained.outputs["weights"], starter=starter)).output
        report = place(evaluate_release(questions=inputs["questions"], release=release)).output
        version = place(register_release(release=release, curve=trained.outputs["curve"], report=report)).output
        counts = {"proposed": dsl.Collected(proposed.output), "retrieved": dsl.Collected(retrieved.output)}
        return place(deploy_release(version=version, report=report, **counts)).output

    return training


def compile_pipeline(path: str) -> None:
    compiler.Compiler().compile(build_pipeline(cluster=True), path)


if __name__ == "__main__":
    compile_pipeline(sys.argv[1])
