"""Cases with their evidence taken away or swapped, to show what it adds."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from msgspec.structs import replace

from mavex.core.records import CandidateKnowledge, Case, Finding, PhraseKnowledge


def keep_sources(cases: Sequence[Case], sources: Collection[str]) -> list[Case]:
    """Every other source finds nothing."""

    def keep(source: str, original: Finding, _: Finding) -> Finding:
        return original if source in sources else Finding(original.features[:0], ())

    return [_rewrite(case, case, keep) for case in cases]


def swap_sources(cases: Sequence[Case], photos: Sequence[str], sources: Collection[str]) -> list[Case]:
    """Each case gets those sources' findings from another case, phrase by phrase and rank by rank.

    That case is about another photo, unless one photo has most of the cases.
    """
    ids = np.unique(photos, return_inverse=True)[1]
    # In a random order that keeps each photo's cases together, a step as long as the longest run leaves the photo.
    order = np.argsort(np.random.default_rng(0).permutation(ids.max() + 1)[ids])
    donors = np.roll(order, min(int(np.bincount(ids).max()), len(cases) // 2))[np.argsort(order)]
    return [
        _rewrite(case, cases[donor], lambda source, original, other: other if source in sources else original)
        for case, donor in zip(cases, donors, strict=True)
    ]


def _rewrite(case: Case, donor: Case, choose: Callable[[str, Finding, Finding], Finding]) -> Case:
    def rewritten[Owner: (PhraseKnowledge, CandidateKnowledge)](
        owners: Sequence[Owner], others: Sequence[Owner]
    ) -> tuple[Owner, ...]:
        return tuple(
            replace(
                owner,
                findings={
                    source: choose(source, original, others[place % len(others)].findings[source])
                    for source, original in owner.findings.items()
                },
            )
            for place, owner in enumerate(owners)
        )

    original, other = case.knowledge, donor.knowledge
    phrases, candidates = rewritten(original.phrases, other.phrases), rewritten(original.candidates, other.candidates)
    return Case(case.proposal, replace(original, phrases=phrases, candidates=candidates))
