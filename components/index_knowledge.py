from kfp.dsl import Artifact, Input, Output

from mavex.components.image import component


@component
def index_knowledge(data: str, models: Input[Artifact], recipe: Output[Artifact]) -> None:
    """Adds the knowledge snapshot to the recipe."""
    from mavex.components.task import load, save, task
    from mavex.data.location import data_folder
    from mavex.method.recipe import Recipe
    from mavex.training import prepare

    with task() as home:
        save(recipe, prepare.index_knowledge(home, load(models, Recipe), data_folder(home, data)))
