import logging
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from datetime import UTC, datetime

from mavex.api.errors import MavexError
from mavex.cli.bars import showing_progress
from mavex.cli.printing import show
from mavex.core.records import CATALOGUE, GALLERY, Question, in_split, labelled
from mavex.evaluation.gates.verdict import standing_verdicts
from mavex.lifecycle.card import describe, differences
from mavex.lifecycle.changes import catalogue_changes
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler, operator
from mavex.lifecycle.registry import CHAMPION, Registry
from mavex.lifecycle.status import read_status
from mavex.method.knowledge.source import index_folder
from mavex.release.deployment import Deployment, history
from mavex.release.manifest import read_release
from mavex.storage.home import Home


def main(options: Namespace) -> None:
    ACTIONS[options.action](Home.from_environment(), options)


def _open(home: Home) -> tuple[Registry, Reconciler]:
    """Every command first completes a change that was interrupted."""
    reconciler = Reconciler(home, registry := Registry(home))
    reconciler.finish()
    return registry, reconciler


def _list(home: Home, options: Namespace) -> None:
    registry, _ = _open(home)
    aliases, rows, lines = registry.aliases(), [], []
    for found in registry.versions():
        held = [alias for alias, version in aliases.items() if version == str(found.version)]
        created = datetime.fromtimestamp(found.creation_timestamp / 1000, UTC).isoformat(timespec="seconds")
        starter = found.tags["starter"] == "true"
        rows.append({"release": str(found.version), "created": created, "aliases": held, "starter": starter})
        lines.append(f"{found.version:>4}  {created}  {' '.join([*held, *['(starter set)'] * starter])}".rstrip())
    show(rows, lines or ["There are no releases yet; make one with `mavex run`."], options.json)


def _show(home: Home, options: Namespace) -> None:
    card = describe(home, _open(home)[0], options.version)
    show(card, card.lines(), options.json)


def _compare(home: Home, options: Namespace) -> None:
    from mavex.training.compare import changed_answers
    from mavex.training.gates import check_quality

    registry, _ = _open(home)
    release, baseline = registry.identify(options.version), registry.identify(options.baseline)
    folders = [fetch_release(home, registry, one.version) for one in (baseline, release)]
    snapshots = [read_release(folder).recipe.snapshot for folder in folders]
    indexes = [index_folder(home, one, CATALOGUE) if CATALOGUE in one else None for one in snapshots]
    catalogue, changed = catalogue_changes(*indexes), differences(home, registry, baseline.version, release.version)
    with showing_progress():
        questions = _questions(home, options) if options.data else []
        if options.data:
            check_quality(home, registry, release.version, baseline, questions)
        asked, answers = changed_answers(home, folders, catalogue, in_split(labelled(questions), "calibration"))
    verdict = standing_verdicts(home, release, baseline).get("quality")
    explained = {f"snapshot.{CATALOGUE}", f"snapshot.{GALLERY}"}
    lines = [
        f"From release {baseline.version} to release {release.version}",
        *(f"  {name}: {old} -> {new}" for name, (old, new) in changed.items() if name not in explained),
        *(catalogue.lines() if any(indexes) else ()),
        *([f"Answers: {len(answers)} of {asked} changed", *(f"  {one}" for one in answers)] if asked else ()),
        *(verdict.lines() if verdict else ["No quality verdict compares them; make one with --data DIR."]),
    ]
    result = {"release": release.version, "baseline": baseline.version, "differences": changed, "verdict": verdict}
    show(result | {"catalogue": catalogue, "answers": answers}, lines, options.json)


def _promote(home: Home, options: Namespace) -> None:
    registry, reconciler = _open(home)
    version = registry.identify(options.version).version
    if options.data:
        from mavex.supervisor.gate import check_serving
        from mavex.training.gates import check_quality

        with showing_progress():
            questions = _questions(home, options)
            verdicts = (
                check_quality(home, registry, version, reconciler.baseline, questions),
                check_serving(home, registry, version, questions),
            )
        print(*(line for verdict in verdicts for line in verdict.lines()), sep="\n", file=sys.stderr)
    _report(reconciler.promote(version, operator(), options.reason, override=options.override), options)


def _rollback(home: Home, options: Namespace) -> None:
    _report(_open(home)[1].rollback(options.version, operator(), options.reason), options)


def _history(home: Home, options: Namespace) -> None:
    entries = history(home)
    show(entries, [*map(str, entries)] or ["Nothing has been live yet."], options.json)


def _status(home: Home, options: Namespace) -> None:
    status = read_status(home)
    show(status, status.lines(), options.json)


def _reconcile(home: Home, options: Namespace) -> None:
    while True:
        try:
            entry = Reconciler(home, Registry(home)).reconcile()
            if entry or not options.every:
                show(entry, [str(entry or "No request is waiting.")], options.json)
                sys.stdout.flush()
        except MavexError as error:
            if not options.every:
                raise
            logging.getLogger(__name__).warning("%s", error)
        if not options.every:
            return
        time.sleep(options.every)


def _clean(home: Home, options: Namespace) -> None:
    from mavex.lifecycle.cleanup import clean
    from mavex.storage.locks import lock_runs

    with lock_runs(home):  # a run may be reusing an index that no kept release needs
        done = clean(home, _open(home)[0], options.keep, operator(), dry_run=options.dry_run)
    gone = [*(f"release {version}" for version in done.releases), *done.folders]
    lines = [f"{'Would remove' if options.dry_run else 'Removed'} {name}" for name in gone]
    show(done, lines or ["There is nothing to remove."], options.json)


def _purge(home: Home, options: Namespace) -> None:
    from mavex.lifecycle.purge import Purge
    from mavex.storage.locks import lock_runs

    with lock_runs(home):
        purge = Purge(home, _open(home)[0], options.document)
        show(None, purge.lines(), as_json=False, file=sys.stderr)
        if not options.yes:
            print("This cannot be undone. Type yes to remove all of it: ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() != "yes":
                raise MavexError("nothing was removed")
        purge.carry_out(operator())
    show({"releases": purge.releases, "paths": purge.paths}, [f"{purge.document} is purged."], options.json)


def _report(entry: Deployment, options: Namespace) -> None:
    version = entry.live.version
    line = f"Release {version} is the champion. Running servers take it; `mavex models status` shows when."
    show({"release": version, "alias": CHAMPION, "entry": entry}, [line], options.json)


def _questions(home: Home, options: Namespace) -> list[Question]:
    from mavex.data.location import data_folder
    from mavex.training.survey import Survey

    return Survey(data_folder(home, options.data)).questions(home.reports / "data-docs", options.limit, ["calibration"])


ACTIONS: dict[str, Callable[[Home, Namespace], None]] = {
    "list": _list,
    "show": _show,
    "compare": _compare,
    "promote": _promote,
    "rollback": _rollback,
    "history": _history,
    "status": _status,
    "reconcile": _reconcile,
    "clean": _clean,
    "purge": _purge,
}
