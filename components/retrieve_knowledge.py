from kfp.dsl import Artifact, Dataset, Input

from mavex.components.image import component


@component
def retrieve_knowledge(questions: Input[Dataset], recipe: Input[Artifact], shard: int) -> int:
    """Stage 2 for one shard, into Feast. Returns how many questions were not there already."""
    from mavex.components.task import load, task
    from mavex.recipe import Recipe
    from mavex.records import Question
    from mavex.steps.features import retrieve, shard_of

    with task() as home:
        plan = load(recipe, Recipe)
        own = shard_of(load(questions, list[Question]), shard, plan.config.shards)
        return retrieve(home, plan, own, f"Retrieval {shard + 1}/{plan.config.shards}")
