from kfp.dsl import Artifact, Input, Metrics, Output

from mavex.components.image import component


@component
def deploy_release(
    key: str,
    version: str,
    read: list[int],
    proposed: list[int],
    retrieved: list[int],
    report: Input[Metrics],
    quality: Input[Artifact],
    serving: Input[Artifact],
    drift: Input[Artifact],
    outcome: Output[Artifact],
) -> None:
    """Promotes the release, makes it the challenger or leaves it out, and sums up the run."""
    from mavex.components.task import load, save, task
    from mavex.evaluation.drift import Drift
    from mavex.evaluation.gates.verdict import Verdict
    from mavex.lifecycle.registry import Registry
    from mavex.training.evaluate import Reports
    from mavex.training.runs import conclude

    with task() as home:
        counts = int(sum(read)), int(sum(proposed)), int(sum(retrieved))
        verdicts = [load(quality, Verdict), load(serving, Verdict)]
        findings = load(report, Reports), verdicts, load(drift, list[Drift])
        save(outcome, ended := conclude(home, Registry(home), key, version, counts, *findings))
        print(*ended.lines(), sep="\n")
