"""The training pipeline."""

from collections.abc import Callable
from typing import Any

from kfp import dsl

from mavex.components.calibrate_release import calibrate_release
from mavex.components.check_for_changes import check_for_changes
from mavex.components.compute_features import compute_features
from mavex.components.deploy_release import deploy_release
from mavex.components.end_early import end_early
from mavex.components.evaluate_release import evaluate_release
from mavex.components.fetch_models import fetch_models
from mavex.components.gate_quality import gate_quality
from mavex.components.gate_serving import gate_serving
from mavex.components.index_knowledge import index_knowledge
from mavex.components.plan_shards import plan_shards
from mavex.components.register_release import register_release
from mavex.components.report_drift import report_drift
from mavex.components.train_validator import train_validator
from mavex.components.tune_generator import tune_generator
from mavex.components.validate_data import validate_data
from mavex.method.stages import STORED_STAGES

# The outcome counts the questions for which each of these was computed.
COUNTED = {"read": "reading", "proposed": "proposal", "retrieved": "knowledge"}


def build_pipeline(equip: Callable[[Any], object] = lambda _: None, parallelism: int = 1) -> Any:
    """`equip` gives a task what it needs where it will run. `parallelism` is how many shards run at once; 0 is all.

    On one machine a shard uses every core, and a second at once would only double the memory.
    """

    def run(component: Any, **inputs: Any) -> Any:
        # Kubeflow's cache keys on parameters, never on file contents. The steps key their own work by content.
        equip(task := component(**inputs).set_caching_options(False))
        return task

    def make_release(questions: Any, indexed: Any, starter: Any, key: Any) -> None:
        recipe = run(tune_generator, questions=questions, indexed=indexed).output
        inputs = {"questions": questions, "recipe": recipe}
        with dsl.ParallelFor(run(plan_shards, recipe=recipe).output, parallelism=parallelism) as shard:
            computed: dict[str, Any] = {}
            for stage in STORED_STAGES:
                task = run(compute_features, **inputs, stage=stage.name, shard=shard).set_display_name(stage.name)
                computed[stage.result] = task.after(*computed.values())
        trained = run(train_validator, **inputs, computed=dsl.Collected(task.output)).outputs
        release = run(calibrate_release, **inputs, weights=trained["weights"], starter=starter).output
        report = run(evaluate_release, questions=questions, release=release).output
        version = run(register_release, release=release, curve=trained["curve"], report=report).output

        # One after another: on one machine, the others would spend the serving gate's latency budget.
        quality = run(gate_quality, version=version, questions=questions)
        drift = run(report_drift, questions=questions).after(quality)
        serving = run(gate_serving, version=version, questions=questions).after(drift)
        findings = {"report": report, "quality": quality.output, "serving": serving.output, "drift": drift.output}
        new_work = {name: dsl.Collected(computed[result].output) for name, result in COUNTED.items()}
        run(deploy_release, key=key, version=version, **new_work, **findings)

    @dsl.pipeline(name="mavex-training")
    def training(data: str, config: str = "{}", limit: int = 0, starter: bool = False) -> None:
        """From a data folder to a release that is registered, gated and, if it may be, live."""
        checked = run(validate_data, data=data, limit=limit)
        models = run(fetch_models, config=config, parts=checked.outputs["parts"])
        questions, recipe = checked.outputs["questions"], run(index_knowledge, data=data, models=models.output).output
        changes = run(check_for_changes, questions=questions, recipe=recipe, starter=starter).outputs
        with dsl.If(changes["new"] == True, name="something-new"):  # noqa: E712
            make_release(questions, recipe, starter, changes["key"])
        with dsl.Else(name="nothing-new"):
            run(end_early, key=changes["key"], drift=run(report_drift, questions=questions).output)

    return training
