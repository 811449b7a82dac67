"""Evidence as the page shows it: boxes on the photo, and the rest by source, with links and credit."""

import base64
import re
from collections.abc import Iterable
from typing import NamedTuple

from mavex.api.answers import Answer, Evidence, ScoredCandidate
from mavex.method.reading.mentions import spelling_of
from mavex.method.retrieval.vocabulary import LOOKS, POSES

SOURCE_NAMES = {
    "documents": "Documents",
    "catalogue": "Catalogue",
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
_SEEN = " in the photo"
MAX_BOXES = 3


class Box(NamedTuple):
    """In percent of the photo."""

    label: str
    left: int
    top: int
    width: int
    height: int


def boxes(answer: Answer) -> list[Box]:
    """Where the item was found, where the answer is printed, and the likeliest things that the question names."""
    best, labels = answer.candidates[0], {}
    if answer.item and answer.doubt != "unknown_item":
        labels[answer.item.name] = answer.item.region
    for one in best.evidence[:1] if not answer.doubt else ():
        if not one.text.endswith(_SEEN):
            labels["where the answer is printed"] = one.reference
    for one in sorted(answer.question_evidence, key=lambda one: -one.score):
        if one.text.endswith(_SEEN) and one.reference not in labels.values():
            labels.setdefault(_without_attribute(one.text.removesuffix(_SEEN)), one.reference)
    regions = ((label, _REGION.fullmatch(reference)) for label, reference in labels.items())
    return [Box(label, *map(int, region.groups())) for label, region in regions if region][:MAX_BOXES]


def _without_attribute(name: str) -> str:
    """A colour, material or pose is only a guess that steers the search."""
    first, _, rest = name.partition(" ")
    return rest if rest and first in (*LOOKS, *POSES) else name


def marked(text: str, answer: str) -> list[str]:
    """The text in pieces, of which every second one says the answer."""
    return re.split(f"({spelling_of(answer).pattern})", text, flags=re.IGNORECASE)


def is_quoted(candidate: ScoredCandidate) -> bool:
    """Whether a reader took it from its first evidence."""
    return candidate.origin != "photo" or any(one.text.startswith("Printed on") for one in candidate.evidence[:1])


def picture(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def percent(share: float) -> str:
    """It never says that something is certain, or impossible."""
    return f"{min(max(round(100 * share), 1), 99)}%" if 0 < share < 1 else f"{share:.0%}"


def place(item: Evidence) -> str:
    """A reference as a person would say it."""
    if _REGION.fullmatch(item.reference):
        return "in your photo"
    return re.sub(r"#(page|line|paragraph|row)=", r", \1 ", item.reference.removeprefix("catalogue/"))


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
