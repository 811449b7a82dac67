"""Decides what becomes of a new release, once the gates have spoken."""

from mavex.api.errors import MavexError
from mavex.evaluation.gates.verdict import standing_verdicts
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import CHALLENGER, CHAMPION, Registry
from mavex.release.manifest import read_release
from mavex.storage.home import Home

PIPELINE = "pipeline"


def nominate(home: Home, registry: Registry, version: str) -> str:
    """Promote the release, make it the challenger or leave it out, and say which.

    With no champion to lose, a release goes live unless a gate refuses it. One that was trained on the starter set is
    only for show: it gives way to a real one, and challenges nothing.
    """
    reconciler, release = Reconciler(home, registry), registry.identify(version)
    reconciler.finish()
    if reconciler.record and reconciler.record.live == release:
        return f"Release {version} is the champion already."
    baseline, objections = reconciler.baseline, reconciler.objections(release)
    if baseline and registry.is_starter(version):
        return f"Release {version} comes from the starter set, and challenges nothing."
    verdicts = standing_verdicts(home, release, baseline)
    if "quality" not in verdicts:
        raise MavexError(f"release {version} stays out: the champion changed during the run; run again")
    if not all(verdict.ran for verdict in verdicts.values()):
        remedy = f"Mend that and run again, or: mavex models promote {version} --override --reason TEXT"
        raise MavexError(f"release {version} stays out: {'; '.join(objections)}. {remedy}")
    if "refuse" in objections.values():
        return f"Release {version} stays out: {'; '.join(objections)}."
    settings = read_release(fetch_release(home, registry, version)).recipe.config.release
    vacant = not baseline if reconciler.record else registry.aliases().get(CHAMPION, version) == version
    # A release that has been live was taken out by someone, and does not come back by itself.
    if vacant or (settings.promotion == "automatic" and not objections and not reconciler.was_live(release)):
        reconciler.promote(version, PIPELINE, "there was no champion" if vacant else "it passed both gates")
        return f"Release {version} is the champion. Running servers take it; start one with: mavex serve"
    registry.set_alias(CHALLENGER, version)
    needs = " --reason TEXT" if objections else ""
    return f"Release {version} is the challenger. Next: mavex models promote {version}{needs}"
