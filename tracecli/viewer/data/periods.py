"""Calendar periods, a few of which cover a stretch of time."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import partial
from itertools import count, islice, pairwise, takewhile
from typing import NamedTuple

MOST_PERIODS = 45


class Period(NamedTuple):
    """One bar of a chart over time. `since` and `until` select it, as the options of those names."""

    label: str
    start: datetime
    since: str
    until: str


def periods(first: datetime, last: datetime, zone: tzinfo | None) -> tuple[str, list[Period]]:
    """The shortest unit of which few enough will do, and its periods. No `zone` is the local one."""
    for unit, form, starts in _UNITS:  # noqa: B007
        spans = takewhile(lambda span: span[0] <= last, pairwise(starts(first.astimezone(zone), zone)))
        if len(found := list(islice(spans, MOST_PERIODS + 1))) <= MOST_PERIODS:
            break

    def spelled(moment: datetime) -> str:
        return (moment.astimezone(zone) if "%H" in form else moment.astimezone(zone).date()).isoformat()

    return unit, [
        Period(f"{start.astimezone(zone):{form}}", start, spelled(start), spelled(end - timedelta.resolution))
        for start, end in found
    ]


def _minutes(length: int, first: datetime, zone: tzinfo | None) -> Iterator[datetime]:
    start = first.astimezone(UTC) - timedelta(0, first.second, first.microsecond, minutes=first.minute % length)
    return (start + timedelta(minutes=n) for n in count(0, length))


def _days(length: int, first: datetime, zone: tzinfo | None) -> Iterator[datetime]:
    """The starts of days or weeks. A week starts on Monday."""
    return (_midnight(first.date() + timedelta(n), zone) for n in count(-(first.weekday() % length), length))


def _months(length: int, first: datetime, zone: tzinfo | None) -> Iterator[datetime]:
    month = first.year * 12 + first.month - 1
    return (_midnight(date(n // 12, n % 12 + 1, 1), zone) for n in count(month - month % length, length))


def _midnight(day: date, zone: tzinfo | None) -> datetime:
    return datetime.combine(day, time.min, zone).astimezone(UTC)


_UNITS = (
    ("minute", "%Y-%m-%d %H:%M", partial(_minutes, 1)),
    ("ten minutes", "%Y-%m-%d %H:%M", partial(_minutes, 10)),
    ("hour", "%Y-%m-%d %H:%M", partial(_minutes, 60)),
    ("day", "%Y-%m-%d", partial(_days, 1)),
    ("week", "%Y-%m-%d", partial(_days, 7)),
    ("month", "%Y-%m", partial(_months, 1)),
    ("year", "%Y", partial(_months, 12)),
    ("decade", "%Y", partial(_months, 120)),
)
