"""The time that a run took, and whether a date, a time or a duration in a text can have come from it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?"
_ZONE = r"Z| ?[+-]\d\d:?\d\d| UTC| GMT(?:[+-]\d{4}(?: \([A-Za-z ]+\))?)?| [A-Z]{1,3}[SD]?T\b"
MOMENT = (
    rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d/\d\d/\d\d\b|\d\d? {_MONTH},? \d{{4}}"
    rf"|{_MONTH} +\d\d?(?:,? +\d{{4}}| +{_CLOCK}(?:(?: [A-Z]{{3,5}}| [+-]\d{{2,4}})? \d{{4}}(?![\w.-]))?))"
    rf"(?:(?:T|,? +|,? at ){_CLOCK})?(?:{_ZONE})?(?!\d)"
    rf"|(?<![\w:.]){_CLOCK}(?:{_ZONE})?(?![\w:])"
    r"|(?<![\d.])20\d\d[01]\d[0-3]\d(?:[-_T]?[0-2]\d[0-5]\d[0-5]\dZ?)?(?!\d)"
    r"|(?<![\w.])1\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d+)?\b"
)
DURATION = r"(?<![\w.])(?:\d+m ?)?\d++(?:\.\d++)?(?: ?(?:[mµun]s|s|secs?|seconds?|milliseconds)\b)"

_TIME = re.compile(r"(?<![+\d:-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?([AP])M)?")
_OFFSET = re.compile(r"(?<=[\dTCM ])([+-])(\d\d):?(\d\d)?(?=$| \d{4}$| \()")
_PACKED = re.compile(r"(20\d\d)(\d\d)(\d\d)(?:[-_T]?(\d\d)(\d\d)(\d\d)Z?)?")
_HAS_DAY = re.compile(rf"\d{{4}}|{_MONTH}")
_UNITS = {"ms": 1e-3, "milliseconds": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}
_ANY_ZONE = tuple(timedelta(minutes=minutes) for minutes in range(-12 * 60, 14 * 60 + 1, 30))
_LONGEST_START = timedelta(minutes=5)
_SLACK = timedelta(seconds=1)


@dataclass(frozen=True)
class RunPeriod:
    """When a run began, and when it ended, if it has. `zones` are those that its clock may show."""

    began: datetime
    ended: datetime | None
    zones: tuple[timedelta, ...]

    @classmethod
    def since(cls, began: datetime, ended: datetime | None = None) -> "RunPeriod":
        """The period from `began`, which is in the run's own time zone."""
        return cls(began, ended, (timedelta(), began.utcoffset() or timedelta()))

    @classmethod
    def around(cls, first: datetime, last: datetime) -> "RunPeriod":
        """The period of a run of which only the first and the last request are known."""
        return cls(first - _LONGEST_START, last, _ANY_ZONE)

    def holds(self, moment: str) -> bool:
        """Whether a `MOMENT` lies in the period, as exactly as it is written."""
        first, last = self.began - _SLACK, self._end + _SLACK
        if packed := _PACKED.fullmatch(moment):
            moment = "{}-{}-{} {}:{}:{}".format(*packed.groups()).removesuffix(" None:None:None")
        elif moment[:10].isdigit():
            return first.timestamp() <= int(moment[:10]) <= last.timestamp()
        clock = _TIME.search(moment)
        offset = _OFFSET.search(moment, clock.end()) if clock else None
        zones = self.zones
        with suppress(ValueError):  # no such time, or zone
            if offset:
                zones = (timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * int(f"{offset[1]}1"),)
                moment = moment[: offset.start()] + moment[offset.end() :]
            day = _numbers(_TIME.sub(" ", moment).partition("(")[0])
            for zone in map(timezone, zones):
                for each in {first.astimezone(zone).date(), last.astimezone(zone).date()}:
                    start, length = _stretch(each, clock, zone)
                    if _is_day(day, each) and start <= last and first < start + length:
                        return True
        return False

    def is_near(self, moment: str) -> bool:
        """Whether a `MOMENT` is within a day of the period's start. Unlike `holds`, the answer never changes."""
        days = (self.began + timedelta(days) for days in (-1, 0, 1))
        return any(RunPeriod.since(day, day + timedelta(1)).holds(moment) for day in days) and bool(
            _HAS_DAY.search(moment)
        )

    def outlasts(self, duration: str) -> bool:
        """Whether the period is as long as a `DURATION`, or a bare number of milliseconds."""
        *minutes, amount = re.findall(r"\d+(?:\.\d+)?", duration)
        unit = duration.rpartition(amount)[2].strip() or "ms"
        seconds = 60 * sum(map(float, minutes)) + float(amount) * _UNITS.get(unit, 1)
        rounding = 1 if amount.isdigit() and unit not in _UNITS else 0
        return seconds - rounding <= (self._end - self.began).total_seconds()

    @property
    def _end(self) -> datetime:
        return self.ended or datetime.now(UTC)


def local_now() -> datetime:
    return datetime.now(UTC).astimezone()


def _numbers(day: str) -> list[int]:
    return [
        *map(int, re.findall(r"\d+", day)),
        *(n for n, month in enumerate(_MONTHS, 1) if re.search(rf"\b{month}", day)),
    ]


def _is_day(numbers: list[int], day: date) -> bool:
    """Whether the numbers, in any order, are those of `day`. The year, or all of them, can be left out."""
    years = (list[int](), [day.year], [day.year % 100])
    return not numbers or any(sorted(numbers) == sorted([day.month, day.day, *year]) for year in years)


def _stretch(day: date, clock: re.Match[str] | None, zone: timezone) -> tuple[datetime, timedelta]:
    """The start and the length of the day, minute or second that is meant."""
    if not clock:
        return datetime.combine(day, time(), zone), timedelta(days=1)
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "P") if clock[4] else int(clock[1])
    start = datetime.combine(day, time(hour, int(clock[2]), int(clock[3] or 0)), zone)
    return start, timedelta(seconds=1 if clock[3] else 60)
