from kfp.dsl import Artifact, Dataset, Input, Output

from mavex.components.image import component


@component
def tune_generator(questions: Input[Dataset], indexed: Input[Artifact], recipe: Output[Artifact]) -> None:
    """Adds the fine-tuned generator to the recipe, if the config asks for one."""
    from mavex.components.task import load, load_questions, save, task
    from mavex.method.recipe import Recipe
    from mavex.training import tune

    with task() as home:
        save(recipe, tune.tune_generator(home, load(indexed, Recipe), load_questions(questions)))
