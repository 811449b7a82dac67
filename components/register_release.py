from kfp.dsl import Artifact, Input, Metrics, Model

from mavex.components.image import component


@component
def register_release(release: Input[Model], curve: Input[Artifact], report: Input[Metrics]) -> str:
    """Logs the run to MLflow and returns the release's version."""
    from pathlib import Path

    from mavex.components.task import load, task
    from mavex.lifecycle.registry import Registry
    from mavex.training.evaluate import Reports

    with task() as home:
        epochs, figures = load(curve, list[dict[str, float]]), load(report, Reports)
        return Registry(home).register(Path(release.path), epochs, figures.report, figures.reading)
