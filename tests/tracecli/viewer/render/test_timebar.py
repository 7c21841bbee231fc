"""The time bar above a trace."""

import pytest

from tracecli.viewer.render.timebar import TimeBar


def test_a_night_between_prompts_is_shortened_and_a_long_call_is_not():
    call = {"kind": "tool_call", "tool": "bash", "author": None, "depth": 0, "status": "ok", "copied": False}
    times = [(0, 300), (300, 400), (50_000, 50_100)]
    outline = [call | {"seq": seq, "start": start, "end": end} for seq, (start, end) in enumerate(times)]
    clock = TimeBar(outline)
    assert [round(end - start) for start, end in map(clock.span, outline)] == [59, 20, 20]
    assert clock.pauses == [pytest.approx((clock.span(outline[1])[1], clock.span(outline[2])[0]))]
