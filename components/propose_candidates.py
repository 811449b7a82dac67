from kfp.dsl import Artifact, Dataset, Input

from mavex.components.image import component


@component
def propose_candidates(questions: Input[Dataset], recipe: Input[Artifact], shard: int) -> int:
    """Stage 1 for one shard, into Feast. Returns how many questions were not there already."""
    from mavex.components.task import load, task
    from mavex.recipe import Recipe
    from mavex.records import Question
    from mavex.steps.features import propose, shard_of

    with task() as home:
        plan = load(recipe, Recipe)
        own = shard_of(load(questions, list[Question]), shard, plan.config.shards)
        return propose(home, plan, own, f"Candidates {shard + 1}/{plan.config.shards}")
