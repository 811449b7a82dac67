from kfp.dsl import Artifact, Dataset, Input, Output

from mavex.components.image import component


@component
def gate_quality(version: str, questions: Input[Dataset], verdict: Output[Artifact]) -> None:
    """Compares the release with the champion and with its own generators. A refusal does not fail the task."""
    from mavex.components.task import load_questions, save, task
    from mavex.lifecycle.reconciler import Reconciler
    from mavex.lifecycle.registry import Registry
    from mavex.training.gates import check_quality

    with task() as home:
        baseline = Reconciler(home, registry := Registry(home)).baseline
        save(verdict, check_quality(home, registry, version, baseline, load_questions(questions)))
