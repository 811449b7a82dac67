"""What a question asks for, which says where its answer is to be found."""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    FACT = auto()
    YES_OR_NO = auto()
    NAME = auto()
    PRINTED = auto()
    SIGHT = auto()


_IT = r"(it|this|that|these|those|they|(this|that|these|the|my) \w+)"
_PHOTO = r"(the|this|my) (photo(graph)?|picture|image|shot|scene)"
_SORT = r"(kind|type|sort|species|breed|model|variety)"
_PATTERNS = {
    Kind.NAME: (
        rf"^(what|who)( is| are|'s) (it|this|that|these|(this|that) \w+|{_IT} called|the name of {_IT}"
        rf"|(shown )?in {_PHOTO})( (here|exactly|in {_PHOTO}))?$"
        rf"|^(which \w+|what (item|product|model|species|animal|plant|thing|device)|(what|which) {_SORT} of \w+)"
        rf" (is|are) (it|this|that|these|shown)?( ?(here|in {_PHOTO}))?$"
        rf"|^(can you )?(identify|name|recogni[sz]e) {_IT}$|^what am i (looking at|holding)$"
    ),
    Kind.PRINTED: (
        r"(\bis|\bare|'s)( \S+){0,8}? (printed|written|stamped|engraved|marked|labell?ed)\b(?! (as|by|for)\b)"
        r"|\bdoes (it|(the|this) (label|sticker|sign|tag|text|screen|display|plate|box)) (say|read)( on \w+( \w+)?)?$"
        r"|^what( is|'s) the (label|text|writing|word|inscription) (on|next|beside|above|below|under|at|in)\b"
    ),
    Kind.SIGHT: (
        rf"\bin {_PHOTO}$|\bin the (background|foreground)$"
        rf"|^(what|which) (colou?rs?|shape) (is|are) {_IT}$|^what( is|'s) (its colou?r|the colou?r of {_IT})$"
        rf"|^what (is|are) {_IT} (doing|wearing|holding|(sitt|stand|ly|rest)ing on|perched on|next to)$"
        rf"|^(is|are) {_IT} (dirty|clean|broken|damaged|cracked|wet|indoors|outdoors|upside down)$"
        r"|\b(can|do) you see\b|\bare (visible|shown|pictured)$"
    ),
    Kind.YES_OR_NO: (
        r"^(is|are|was|were|do|does|did|can|could|will|would|should|has|have|must|may|am)(n't)? "
        r"(?!you (tell|say))(?!.* or (?!not$))"
    ),
}
# "What does the bird in this photo eat?" only points at the photo.
_POINTING = re.compile(rf"^(?!is there|are there)(.*\b(the|this) \w+) (shown )?in {_PHOTO}")
# These nouns stand for a whole item. Any other word after "this" may be a part or a verb, and is kept.
_WHOLE = (
    "one|thing|item|object|product|model|unit|device|machine|appliance|tool|equipment|vehicle|car|aircraft|building|food"
    "|species|animal|mammal|bird|fish|reptile|amphibian|insect|plant|tree"
)
_THIS = re.compile(rf"\b(this|these)\b( ({_WHOLE})s?\b(?!-))?", re.IGNORECASE)


@lru_cache(maxsize=256)
def kind_of(question: str) -> Kind:
    asked = _POINTING.sub(r"\1", question.lower().replace("\u2019", "'").rstrip("?!. "))
    return next((kind for kind, pattern in _PATTERNS.items() if re.search(pattern, asked)), Kind.FACT)


def name_the_item(question: str, item: str) -> str:
    """A passage may speak of several things, and a reader cannot see which of them "this bird" is."""
    return _THIS.sub(lambda _: f"the {item}", question, count=1)
