"""The viewer's arithmetic: diffs, citations, periods and the bar of time."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracecli.viewer.data.edits import split_edit
from tracecli.viewer.data.periods import MOST_PERIODS, periods
from tracecli.viewer.data.transcript import evidence
from tracecli.viewer.render.timebar import TimeBar

SIGNS = {"added": "+", "removed": "-", "same": " ", "heading": "@"}
PATCH = "*** Begin Patch\n*** Update File: a\n@@ def f\n x\n-y\n+z\n*** End Patch\n"


@pytest.mark.parametrize(
    ("args", "lines", "rest"),
    [
        ({"old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, [" a", "-b", "+c"], ["replace_all"]),
        ({"oldString": "a\n", "newString": ""}, ["-a"], []),
        ({"oldString": "a", "newString": "a\n"}, [" a", "+"], []),
        ({"path": "f", "content": "a\nb\n"}, ["+a", "+b"], ["path"]),
        ({"edits": [{"old_string": "a", "new_string": "b"}] * 2}, ["@edit 1", "-a", "+b", "@edit 2", "-a", "+b"], []),
        ({"patchText": PATCH}, ["@Update File: a", "@@@ def f", " x", "-y", "+z"], []),
        ({"diff": "--- a/f\n+++ b/f\n@@ -1 +1 @@\n--x\n"}, ["@--- a/f", "@+++ b/f", "@@@ -1 +1 @@", "--x"], []),
        ({"old_str": "1\n" * 2000 + "a", "new_str": "1\n" * 2000 + "b"}, [" 1"] * 4 + ["-a", "+b"], []),
        ({"content": 3, "edits": ["odd"]}, [], ["content", "edits"]),
    ],
)
def test_an_edit_is_a_diff_and_loses_no_argument(args, lines, rest):
    diff, others = split_edit(args)
    assert ([SIGNS[line.kind] + line.text for line in diff], list(others)) == (lines, rest)


@pytest.mark.parametrize(
    ("message", "cited"),
    [
        ("at #9; the request at #4 was refused at #5", [4, 5]),
        ("failed each time: #1, #2, #30", [1, 2]),
        ('ran "git commit -m "fix #3…" at #9, after "make" failed at #7', [7]),
        ("wrote page#2 and &#3; and #4a", []),
    ],
)
def test_only_events_are_cited(message, cited):
    assert evidence(message, 9, 10) == cited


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


def test_a_night_between_prompts_is_shortened_and_a_long_call_is_not():
    call = {"kind": "tool_call", "tool": "bash", "author": None, "depth": 0, "status": "ok", "copied": False}
    times = [(0, 300), (300, 400), (50_000, 50_100)]
    outline = [call | {"seq": seq, "start": start, "end": end} for seq, (start, end) in enumerate(times)]
    clock = TimeBar(outline)
    assert [round(end - start) for start, end in map(clock.span, outline)] == [59, 20, 20]
    assert clock.pauses == [pytest.approx((clock.span(outline[1])[1], clock.span(outline[2])[0]))]
