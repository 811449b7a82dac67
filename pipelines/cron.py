"""Turns a crontab schedule into Kubeflow's, which starts with seconds and has no 7 for Sunday."""

import re

from mavex.errors import MavexError

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
DAYS = "sun mon tue wed thu fri sat".split()
# Each field's name, lowest and highest value, and names for its values.
FIELDS: tuple[tuple[str, int, int, list[str]], ...] = (
    ("minute", 0, 59, []),
    ("hour", 0, 23, []),
    ("day", 1, 31, []),
    ("month", 1, 12, MONTHS),
    ("weekday", 0, 7, DAYS),
)
_PART = re.compile(r"(?:\*|([a-z\d]+)-([a-z\d]+))(?:/([1-9]\d*))?|([a-z\d]+)", re.ASCII)


def to_kubeflow(schedule: str) -> str:
    fields = schedule.lower().split()
    if len(fields) != len(FIELDS):
        raise MavexError(f"the schedule {schedule!r} must have five fields, as in crontab: '0 2 * * *' is 02:00 daily")
    *_, weekdays = [_values(text, *field) for text, field in zip(fields, FIELDS, strict=True)]
    if not fields[-1].startswith("*"):  # a star must stay: it decides how the weekday combines with the day
        fields[-1] = ",".join(map(str, sorted({day % 7 for day in weekdays})))
    return " ".join(["0", *fields])


def _values(text: str, name: str, lowest: int, highest: int, names: list[str]) -> set[int]:
    def number(word: str) -> int:
        return int(word) if word.isdecimal() else lowest + names.index(word) if word in names else -1

    values: set[int] = set()
    for part in text.split(","):
        first, last, step = -1, -1, 1
        if found := _PART.fullmatch(part):
            first, last = number(found[1] or found[4] or str(lowest)), number(found[2] or found[4] or str(highest))
            step = int(found[3] or 1)
        if not lowest <= first <= last <= highest:
            raise MavexError(
                f"the schedule's {name} {part!r} must be *, */N, or a value or range from {lowest} to {highest}"
            )
        values.update(range(first, last + 1, step))
    return values
