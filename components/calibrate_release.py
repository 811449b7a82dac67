from kfp.dsl import Artifact, Dataset, Input, Model, Output

from mavex.components.image import component


@component
def calibrate_release(
    questions: Input[Dataset], recipe: Input[Artifact], weights: Input[Model], starter: bool, release: Output[Model]
) -> None:
    """Fits the fusion, the confidence and its threshold, and writes the release and a profile of its data."""
    from pathlib import Path

    from mavex.components.task import load, load_questions, task
    from mavex.method.recipe import Recipe
    from mavex.training import drift, fit

    with task() as home:
        asked, trained = load_questions(questions), Path(weights.path).read_bytes()
        fit.calibrate_release(home, load(recipe, Recipe), asked, trained, starter, Path(release.path))
        drift.write_profile(home, Path(release.path), asked)
