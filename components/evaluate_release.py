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
        figures, _ = evaluate.report_on(home, Path(release.path), "test", test)
        save(report, figures)
        if figures.reading:
            for name, figure in figures.reading.figures.items():
                report.log_metric(name, figure.score.mean)
        elif figures.report:
            report.log_metric("accuracy", figures.report.accuracy.mean)
