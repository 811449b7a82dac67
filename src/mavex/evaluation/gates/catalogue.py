"""The quality gate's checks of a catalogue, which need no label."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from mavex.evaluation.gates.verdict import Check
from mavex.method.catalogue.listing import Listing

ERROR_RATE = 0.05


def judge_catalogue(new: Listing, old: Listing | None, removal: float) -> Iterator[Check]:
    """`removal` is the share of the champion's items, photos or passages that may go without a person's reason."""
    partly = sum(bool(document.unread) for document in new.documents)
    read = f"all {len(new.documents):,} were read, into {_sizes(new)['passages']:,} passages"
    yield Check("documents", "pass", read + f"; {partly} have parts that `mavex data check` lists" * bool(partly))
    if new.items:
        yield _recognition(new, old)
    if old:
        before, after = _sizes(old), _sizes(new)
        after["items"] = len({item.name for item in old.items} & {item.name for item in new.items})
        # What is added must not hide what has gone. A document that was only moved has not gone.
        by_path, contents = {one.path: one.passages for one in new.documents}, {one.digest for one in new.documents}
        after["passages"] = sum(
            one.passages if one.digest in contents else min(one.passages, by_path.get(one.path, 0))
            for one in old.documents
        )
        gone = [f"{size - after[name]:,} of {size:,} {name}" for name, size in before.items() if after[name] < size]
        large = any(after[name] < (1 - removal) * size for name, size in before.items())
        yield Check("removed", "inconclusive" if large else "pass", ", ".join(gone) or "nothing of the champion's")


def _sizes(listing: Listing) -> dict[str, int]:
    photos, passages = sum(len(one.photos) for one in listing.items), sum(one.passages for one in listing.documents)
    return {"items": len(listing.items), "photos": photos, "passages": passages}


def _recognition(new: Listing, old: Listing | None) -> Check:
    """Objects if it is clearly worse than the champion's on the same photos, by a sign test."""
    if not new.trials:
        return Check("recognition", "pass", "unchecked, as no item has two reference photos")
    after, before = (
        {(one.item, one.photo): one.item == one.taken_for for one in trials}
        for trials in (new.trials, old.trials if old else ())
    )
    changes = np.array([after[trial] - before[trial] for trial in after.keys() & before.keys()])
    lost, won = int(np.sum(changes < 0)), int(np.sum(changes > 0))
    detail = f"{sum(after.values())} of {len(after)} reference photos, each left out, were recognised"
    detail += f"; {lost} lost and {won} won against the champion" * bool(len(changes))
    return Check("recognition", "refuse" if stats.binom.cdf(won, won + lost, 0.5) < ERROR_RATE else "pass", detail)
