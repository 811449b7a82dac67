from kfp.dsl import Artifact, Dataset, Input, Model, Output

from mavex.components.image import component


@component
def train_validator(
    questions: Input[Dataset],
    recipe: Input[Artifact],
    retrieved: list[int],
    weights: Output[Model],
    curve: Output[Artifact],
) -> None:
    """Trains on the features in Feast. `retrieved` makes it wait for every shard."""
    from pathlib import Path

    from mavex.components.task import load, save, task
    from mavex.recipe import Recipe
    from mavex.records import Question
    from mavex.steps import fit

    with task() as home:
        trained, epochs = fit.train_validator(home, load(recipe, Recipe), load(questions, list[Question]))
        Path(weights.path).write_bytes(trained)
        save(curve, epochs)
