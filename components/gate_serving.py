from kfp.dsl import Artifact, Dataset, Input, Output

from mavex.components.image import component


@component
def gate_serving(version: str, questions: Input[Dataset], verdict: Output[Artifact]) -> None:
    """Tries the release in a Triton of its own. A refusal does not fail the task."""
    from mavex.components.task import load_questions, save, task
    from mavex.lifecycle.registry import Registry
    from mavex.supervisor.gate import check_serving

    with task() as home:
        save(verdict, check_serving(home, Registry(home), version, load_questions(questions)))
