from kfp.dsl import Artifact, Input, Metrics, Model

from mavex.components.image import component


@component
def register_release(release: Input[Model], curve: Input[Artifact], report: Input[Metrics]) -> str:
    """Logs the run to MLflow and returns the release's version."""
    from pathlib import Path

    from mavex.components.task import load, task
    from mavex.evaluation.report import Report
    from mavex.lifecycle.registry import Registry

    with task() as home:
        return Registry(home).register(Path(release.path), load(curve, list[dict[str, float]]), load(report, Report))
