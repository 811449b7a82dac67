from kfp.dsl import Artifact, Dataset, Input, Output

from mavex.components.image import component


@component
def report_drift(questions: Input[Dataset], drift: Output[Artifact]) -> None:
    """Compares the new questions, and logged requests, with the champion's data."""
    from mavex.components.task import load_questions, save, task
    from mavex.training.drift import measure_drift

    with task() as home:
        save(drift, measure_drift(home, load_questions(questions)))
