from kfp.dsl import Artifact, Dataset, Input, Model, Output

from mavex.components.image import component


@component
def train_validator(
    questions: Input[Dataset],
    recipe: Input[Artifact],
    computed: list[int],
    weights: Output[Model],
    curve: Output[Artifact],
) -> None:
    """Trains on the features in Feast. `computed` makes it wait for every shard."""
    from pathlib import Path

    from mavex.components.task import load, load_questions, save, task
    from mavex.method.recipe import Recipe
    from mavex.training import fit

    with task() as home:
        trained, epochs = fit.train_validator(home, load(recipe, Recipe), load_questions(questions))
        Path(weights.path).write_bytes(trained)
        save(curve, epochs)
