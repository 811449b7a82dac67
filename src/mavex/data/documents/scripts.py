"""Superscripts in plain text, so that ten cubed never reads as 103."""

_PLAIN = "0123456789+-\u2212\u2013"
_RAISE = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def raised(text: str) -> str:
    core = text.strip()
    if not core.strip(_PLAIN):
        return text.translate(_RAISE)
    # These read the same on the line: "1st", "Brand®" and a note's "[1]".
    if core in ("st", "nd", "rd", "th") or not any(map(str.isalnum, core)) or core[0] in "[(":
        return text
    return f"^{text.lstrip()}"
