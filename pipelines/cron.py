"""Turns a crontab schedule into Kubeflow's, which starts with seconds and has no 7 for Sunday."""

import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from mavex.api.errors import MavexError


def to_kubeflow(schedule: str) -> str:
    fields = schedule.lower().split()
    try:
        if len(fields) != 5 or re.search(r"#|(?<!ju)l", schedule.lower()):  # Kubeflow has no "last" and no "nth"
            raise CronSimError("it must have five plain fields, as in crontab: '0 2 * * *' is 02:00 daily")
        weekdays = CronSim(schedule, datetime.now(UTC)).weekdays
    except CronSimError as error:
        raise MavexError(f"the schedule {schedule!r} cannot be used: {error}") from None
    if not fields[-1].startswith("*"):  # a star must stay: it decides how the weekday combines with the day
        fields[-1] = ",".join(map(str, sorted({day % 7 for day in weekdays if isinstance(day, int)})))
    return " ".join(["0", *fields])
