"""Evidence as the page shows it: boxes on the photo, and the rest by source, with links and credit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mavex.api.answers import Answer, Evidence

SOURCE_NAMES = {
    "documents": "Documents",
    "wikipedia": "Wikipedia",
    "conceptnet": "ConceptNet",
    "images": "Image pool",
    "solved": "Solved examples",
}
# The first pattern that the source and reference match. A team's own knowledge matches none.
CREDITS = {
    r"\w+ (starter:|text-only/starter-)": "the starter set, model-written",
    r"wikipedia https?://[\w.-]*wikipedia\.org/": "Wikipedia's contributors, CC BY-SA",
    r"conceptnet ": "ConceptNet 5 (Speer, Chin and Havasi), CC BY-SA 4.0",
    r"solved text-only/okvqa-": "OK-VQA (Marino, Rastegari, Farhadi and Mottaghi), CC BY 4.0",
    r"solved text-only/aokvqa-": "A-OKVQA (Schwenk, Khandelwal, Clark, Marino and Mottaghi)",
}
_REGION = re.compile(r"#xywh=percent:(\d+),(\d+),(\d+),(\d+)")


class Box(NamedTuple):
    """In percent of the photo."""

    label: str
    left: int
    top: int
    width: int
    height: int


def boxes(answer: Answer) -> list[Box]:
    """A region that several phrases link gets one box."""
    found: dict[str, Box] = {}
    for item in (*answer.question_evidence, *answer.candidates[0].evidence):
        if region := _REGION.fullmatch(item.reference):
            found.setdefault(item.reference, Box(item.text.removesuffix(" in the photo"), *map(int, region.groups())))
    return list(found.values())


def by_source(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    """What is not a box, with the sources in a fixed order."""
    groups: dict[str, list[Evidence]] = {source: [] for source in SOURCE_NAMES}
    for item in evidence:
        if not _REGION.fullmatch(item.reference):
            groups.setdefault(item.source, []).append(item)
    return {source: items for source, items in groups.items() if items}


def credit(evidence: Iterable[Evidence]) -> str:
    cited = (f"{item.source} {item.reference}" for item in evidence)
    owed = (next((CREDITS[pattern] for pattern in CREDITS if re.match(pattern, one)), None) for one in cited)
    return "; ".join(dict.fromkeys(filter(None, owed)))


def link(item: Evidence) -> str | None:
    """References come from the knowledge, so only web addresses become links."""
    return item.reference if item.reference.startswith(("https://", "http://")) else None
