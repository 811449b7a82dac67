from kfp.dsl import Artifact, Input, Output

from mavex.components.image import component


@component
def end_early(key: str, drift: Input[Artifact], outcome: Output[Artifact]) -> None:
    """Says that nothing is new."""
    from mavex.components.task import load, save, task
    from mavex.evaluation.drift import Drift
    from mavex.lifecycle.registry import Registry
    from mavex.training import runs

    with task() as home:
        save(outcome, ended := runs.end_early(home, Registry(home), key, load(drift, list[Drift])))
        print(*ended.lines(), sep="\n")
