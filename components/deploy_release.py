from kfp.dsl import Artifact, Input, Metrics, Output

from mavex.components.image import component


@component
def deploy_release(
    version: str, report: Input[Metrics], proposed: list[int], retrieved: list[int], outcome: Output[Artifact]
) -> None:
    """Gives the release its alias, builds its Triton repository from the registry, and sums up the run."""
    from mavex.components.task import load, save, task
    from mavex.outcome import Outcome
    from mavex.registry import Registry
    from mavex.report import Report
    from mavex.steps.deploy import nominate

    with task() as home:
        alias = nominate(home, Registry(home), version)
        save(outcome, Outcome(version, alias, int(sum(proposed)), int(sum(retrieved)), load(report, Report)))
