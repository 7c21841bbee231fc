"""The periods of the overview's charts."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracecli.viewer.data.periods import MOST_PERIODS, periods


def selected(period, zone):
    """The first and last moment that its link asks for."""
    texts = (
        text if "T" in text else text + time for text, time in zip(period[2:], ("T00", "T23:59:59.999999"), strict=True)
    )
    return [
        moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC) for moment in map(datetime.fromisoformat, texts)
    ]


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.floats(0, 9.5),
    st.sampled_from(["UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]),
)
def test_a_few_periods_cover_any_stretch_without_a_gap(first, magnitude, zone):
    last = first + timedelta(seconds=10**magnitude)
    _, found = periods(first, last, ZoneInfo(zone))
    spans = [selected(period, ZoneInfo(zone)) for period in found]
    assert len(found) <= MOST_PERIODS
    assert [since for since, _ in spans] == [period.start for period in found]
    assert spans[0][0] <= first <= last <= spans[-1][1]
    assert all(since - until == timedelta.resolution for (_, until), (since, _) in pairwise(spans))


@pytest.mark.parametrize("hours", [0.2, 3, 20])
@pytest.mark.parametrize("first", ["2026-03-08T06:55Z", "2026-11-01T05:55Z", "2026-11-01T06:10Z"])
def test_periods_cover_a_change_of_the_clocks(first, hours):
    first = datetime.fromisoformat(first)
    last = first + timedelta(hours=hours)
    spans = [selected(period, None) for period in periods(first, last, ZoneInfo("America/New_York"))[1]]
    assert spans[0][0] <= first < last <= spans[-1][1]
    assert len({until - since for since, until in spans}) == 1
