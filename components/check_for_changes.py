from kfp.dsl import Artifact, Dataset, Input, OutputPath

from mavex.components.image import component


@component
def check_for_changes(
    questions: Input[Dataset],
    recipe: Input[Artifact],
    starter: bool,
    key: OutputPath(str),  # type: ignore[valid-type]
    new: OutputPath(bool),  # type: ignore[valid-type]
) -> None:
    """Digests the run's inputs, and says whether an earlier run had the same."""
    import json
    from pathlib import Path

    from mavex.components.task import load, load_questions, task
    from mavex.lifecycle.registry import Registry
    from mavex.method.recipe import Recipe
    from mavex.training import runs

    with task() as home:
        Path(key).write_text(inputs := runs.run_key(load(recipe, Recipe), load_questions(questions), starter))
        Path(new).write_text(json.dumps(runs.is_new(home, Registry(home), inputs)))
