"""Which events a violation's message cites."""

import pytest

from tracecli.viewer.data.transcript import evidence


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
