"""S2: a question and an answer as one statement, by rules over the parse."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, Token

from mavex.method.retrieval.phrases import target_span

CONNECTIVES = {"where": "in", "when": "in", "why": "because of", "how": "by"}
SUBJECTS = ("nsubj", "nsubjpass", "expl", "attr")


def to_statement(question: Doc, answer: str) -> str:
    """ "What sport does the man play?" and "tennis" give "The man plays tennis." """
    tokens = list(question)
    while tokens and tokens[-1].is_punct:
        tokens.pop()
    target = target_span(question)
    parts = _fill(tokens, target, answer) if target else _decide(tokens, answer)
    text = " ".join(part for part in parts if part)
    return f"{text[:1].upper()}{text[1:]}."


def _fill(tokens: list[Token], target: Span, answer: str) -> list[str]:
    before, after = tokens[: target.start], tokens[target.end :]
    preposition = before if len(before) == 1 and before[0].pos_ == "ADP" else []
    connective = _text(preposition).lower() or CONNECTIVES.get(target.text.lower(), "")
    if (before and not preposition) or not _is_inverted(after):
        return [_text(before), answer, _text(after)]
    auxiliary = after[0]
    subject, predicate = _split_subject(after[1:])
    if not predicate:
        return [
            _text(subject),
            auxiliary.lemma_ if auxiliary.text.startswith("'") else auxiliary.lower_,
            connective,
            answer,
        ]
    # An object follows its verb, unless a preposition has been left waiting for it.
    stranded = [place for place, token in enumerate(predicate) if token.pos_ == "ADP" and not token.n_rights]
    verbs = [place for place, token in enumerate(predicate) if token.pos_ == "VERB"]
    gap = len(predicate) if connective else (stranded[-1:] or verbs[:1] or [len(predicate) - 1])[0] + 1
    connective = "" if stranded else connective
    return [_text(subject), _conjugate(auxiliary, predicate[:gap]), connective, answer, _text(predicate[gap:])]


def _decide(tokens: list[Token], answer: str) -> list[str]:
    """A question with no question word: yes or no, a choice, or an order such as "Name this plant"."""
    if tokens and tokens[0].lower_ in ("name", "identify", "describe"):
        return [_text(tokens[1:]), "is", answer]
    if not _is_inverted(tokens):
        return [_text(tokens), answer]
    subject, predicate = _split_subject(tokens[1:], whole=False)
    opening = [_text(subject), tokens[0].lower_]
    if answer.lower() in ("yes", "no"):
        return [*opening, "not" if answer.lower() == "no" else "", _text(predicate)]
    choices = [token.left_edge.i for token in predicate if token.conjuncts]
    return [*opening, _text([token for token in predicate if not choices or token.i < min(choices)]), answer]


def _is_inverted(tokens: Sequence[Token]) -> bool:
    """Whether an auxiliary comes before its subject."""
    return (
        len(tokens) > 1
        and (tokens[0].pos_ == "AUX" or tokens[0].lemma_ in ("be", "do"))
        and (tokens[1].pos_ in ("DET", "PRON", "NOUN", "PROPN", "NUM") or tokens[1].dep_ == "amod")
    )


def _split_subject(tokens: list[Token], whole: bool = True) -> tuple[list[Token], list[Token]]:
    """The subject runs up to the clause's verb. With no verb it is the `whole` rest, or its own subtree."""
    verbs = [token.i for token in tokens[1:] if token.pos_ in ("VERB", "AUX") and _in_main_clause(token)]
    subjects = [token.right_edge.i + 1 for token in tokens if token.dep_ in SUBJECTS]
    if tokens[-1].pos_ == "ADP" and whole:
        verbs.append(tokens[-1].i)
    ends = verbs or ([] if whole else subjects)
    size = ends[0] - tokens[0].i if ends else len(tokens)
    while size > 1 and size < len(tokens) and tokens[size - 1].pos_ == "ADV":
        size -= 1
    return tokens[:size], tokens[size:]


def _in_main_clause(verb: Token) -> bool:
    clause = verb.head if verb.dep_ in ("aux", "auxpass") else verb
    # The parser often takes the verb of "what is this used for" for a modifier of the subject.
    return clause.dep_ in ("ROOT", "ccomp") or clause.lemma_ in ("use", "call", "make", "know", "do")


def _conjugate(auxiliary: Token, words: Sequence[Token]) -> str:
    if auxiliary.lower_ == "do":
        return _text(words)
    if auxiliary.lower_ == "does" and words[0].tag_ in ("VB", "VBP"):
        verb = words[0].lower_
        if verb.endswith("y") and verb[-2:-1] not in "aeiou":
            verb = f"{verb[:-1]}ies"
        else:
            verb = "has" if verb == "have" else verb + ("es" if verb.endswith(("s", "x", "o", "ch", "sh")) else "s")
        return f"{verb} {_text(words[1:])}".strip()
    return f"{auxiliary.lower_} {_text(words)}"


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text_with_ws for token in tokens).strip()
