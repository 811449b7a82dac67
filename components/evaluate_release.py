from kfp.dsl import Dataset, Input, Metrics, Model, Output

from mavex.components.image import component


@component
def evaluate_release(questions: Input[Dataset], release: Input[Model], report: Output[Metrics]) -> None:
    """Scores the test split. No later step decides anything on it."""
    from pathlib import Path

    from mavex.components.task import load_questions, save, task
    from mavex.core.records import in_split
    from mavex.training import evaluate

    with task() as home:
        test = in_split(load_questions(questions), "test")
        figures, _ = evaluate.evaluate_release(home, Path(release.path), test)
        save(report, figures)
        report.log_metric("accuracy", figures.accuracy.mean)
