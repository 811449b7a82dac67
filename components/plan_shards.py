from kfp.dsl import Artifact, Input

from mavex.components.image import component


@component
def plan_shards(recipe: Input[Artifact]) -> list[int]:
    """The shards' numbers."""
    from mavex.components.task import load, task
    from mavex.method.recipe import Recipe

    with task():
        return list(range(load(recipe, Recipe).config.shards))
