from kfp.dsl import Artifact, Dataset, Input

from mavex.components.image import component


@component
def compute_features(questions: Input[Dataset], recipe: Input[Artifact], stage: str, shard: int) -> int:
    """One stage for one shard, into Feast. Returns how many questions were not there already."""
    from mavex.components.task import load, load_questions, task
    from mavex.method.recipe import Recipe
    from mavex.method.stages import STAGES
    from mavex.training.features import compute_stage, shard_of

    with task() as home:
        plan, (named,) = load(recipe, Recipe), (one for one in STAGES if one.name == stage)
        asked = shard_of(load_questions(questions), shard, plan.config.shards)
        return compute_stage(home, plan, named, asked, f"{stage} {shard + 1}/{plan.config.shards}")
