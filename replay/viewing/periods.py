"""Divides a stretch of time into a few periods that a calendar would have."""

from collections.abc import Callable, Iterator
from datetime import MAXYEAR, datetime, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

MOST_PERIODS = 45


class Period(NamedTuple):
    label: str
    start: datetime
    last: datetime


class _Unit(NamedTuple):
    """`floor` and `step` go by the clock on the wall, so that a day is a day when the clocks change."""

    name: str
    form: str
    floor: Callable[[datetime], datetime]
    step: Callable[[datetime], datetime]


def _fixed(name: str, form: str, length: timedelta) -> _Unit:
    origin = datetime(2001, 1, 1)  # noqa: DTZ001 - a Monday on any wall
    return _Unit(name, form, lambda wall: wall - (wall - origin) % length, lambda wall: wall + length)


def _months(name: str, form: str, months: int) -> _Unit:
    def moved(wall: datetime, steps: int) -> datetime:
        year, month = divmod(((wall.year * 12 + wall.month - 1) // months + steps) * months, 12)
        return datetime(min(max(year, 2), MAXYEAR - 1), month + 1, 1)  # noqa: DTZ001

    return _Unit(name, form, lambda wall: moved(wall, 0), lambda wall: moved(wall, 1))


_CLOCK, _DAY = "%Y-%m-%d %H:%M", "%Y-%m-%d"
_UNITS = (
    _fixed("minute", _CLOCK, timedelta(minutes=1)),
    _fixed("ten minutes", _CLOCK, timedelta(minutes=10)),
    _fixed("hour", _CLOCK, timedelta(hours=1)),
    _fixed("day", _DAY, timedelta(days=1)),
    _fixed("week", _DAY, timedelta(weeks=1)),
    _months("month", "%Y-%m", 1),
    _months("year", "%Y", 12),
    _months("decade", "%Y", 120),
)


def periods(first: datetime, last: datetime, zone: tzinfo | None) -> tuple[str, list[Period]]:
    """The shortest unit of which few enough will do, and its periods. No `zone` is the local one."""
    for unit in _UNITS:
        if len(found := list(islice(_periods(unit, first, last, zone), MOST_PERIODS + 1))) <= MOST_PERIODS:
            break
    return unit.name, found


def _periods(unit: _Unit, first: datetime, last: datetime, zone: tzinfo | None) -> Iterator[Period]:
    def moment(wall: datetime) -> datetime:
        return wall.replace(tzinfo=zone).astimezone(zone)

    wall = unit.floor(first.astimezone(zone).replace(tzinfo=None))
    while (start := moment(wall)) <= last:
        label, wall = f"{wall:{unit.form}}", unit.step(wall)
        if start < (end := moment(wall)):  # an hour that the clocks skip is none
            yield Period(label, start, end - timedelta.resolution)
