"""S1: the target, question and answer noun phrases, from a dependency parse."""

from dataclasses import dataclass

from spacy.tokens import Doc, Span, Token

WH_TAGS = ("WP", "WP$", "WDT", "WRB")
NOUNS = ("NOUN", "PROPN")
# "What kind of dog" asks about dogs, and nothing is known about "the photo".
CLASSIFIERS = {"kind", "type", "sort", "name", "form", "variety"}
ABOUT_THE_PHOTO = {"photo", "picture", "image", "photograph", "scene", "background", "foreground", "left", "right"}
POINTING = {"this", "these", "that", "those"}


@dataclass(frozen=True)
class Phrase:
    """`head` is the noun with its compounds, if there is a noun; `described` adds its adjectives.

    A phrase that `points`, like "this animal", leaves it to the photo to say what it is.
    """

    span: tuple[int, int]
    head: str = ""
    described: str = ""
    points: bool = False


def target_span(question: Doc) -> Span | None:
    """The words that the answer replaces: "which movie", "what kind of dog", "how old"."""
    asking = [token for token in question if token.tag_ in WH_TAGS and token.lower_ != "that"]
    if not asking:
        return None
    last_in_place = [token for token in asking if token.i == 0 or token.head.dep_ not in ("relcl", "advcl")]
    first = next((token for token in last_in_place if token.head.dep_ != "advcl"), (last_in_place or asking)[0])
    end = first.i + 1
    if first.lower_ == "how" and end < len(question) and question[end].pos_ in ("ADJ", "ADV"):
        end += 1
    if first.lower_ in ("what", "which", "whose") or question[end - 1].lower_ in ("many", "much"):
        end = _end_of_nouns(question, end)
        if end < len(question) and question[end].lower_ == "of":
            end = max(end, _end_of_nouns(question, end + 1, determiner=True))
    return question[first.i : end]


def question_phrases(question: Doc, limit: int) -> list[Phrase]:
    """The target phrase, then the other noun phrases. With no question word, the whole question is the target."""
    target = target_span(question)
    phrases = [_phrase(target) if target else Phrase((0, len(question.text)))]
    for chunk in question.noun_chunks:
        if target and chunk.start < target.end and target.start < chunk.end:
            continue
        phrase = _phrase(chunk)
        pointing_alone = len(chunk) == 1 and phrase.points and chunk.root.tag_ not in WH_TAGS
        if pointing_alone or (phrase.head and phrase.head not in (known.head for known in phrases)):
            phrases.append(phrase)
    return phrases[:limit]


def answer_phrase(answer: Doc) -> Phrase:
    whole = _phrase(answer[:])
    return Phrase(whole.span, whole.head, answer.text.lower())


def _end_of_nouns(question: Doc, start: int, determiner: bool = False) -> int:
    end = start
    for token in question[start:]:
        if token.pos_ in NOUNS:
            end = token.i + 1
        elif not (
            token.pos_ in ("ADJ", "NUM")
            or token.dep_ in ("amod", "compound")
            or token.tag_ == "HYPH"
            or (determiner and token.i == start and token.tag_ == "DT")
        ):
            break
    return end


def _phrase(span: Span) -> Phrase:
    place = (span.start_char, span.end_char)
    points = any(token.lower_ in POINTING for token in span)
    nouns = [
        token for token in span if token.pos_ in NOUNS and token.lemma_.lower() not in CLASSIFIERS | ABOUT_THE_PHOTO
    ]
    if not nouns:
        return Phrase(place, points=points)
    noun = nouns[-1]
    return Phrase(place, _with(noun, span, ("compound",)), _with(noun, span, ("compound", "amod")), points)


def _with(noun: Token, span: Span, relations: tuple[str, ...]) -> str:
    before = [token.lower_ for token in noun.lefts if token.dep_ in relations and token.i >= span.start]
    return " ".join([*before, noun.lemma_.lower()])
