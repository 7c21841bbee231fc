"""`trace list`."""

from tests.support.examples import written


def test_list_is_newest_first_and_says_what_it_leaves_out(trace):
    trace.add(*(written(f"t{day}", started_at=f"2026-01-0{day}") for day in (1, 3, 2)))
    done = trace("list", "--limit", "2")
    assert [line.split()[0] for line in done.out.splitlines()] == ["trace", "t3", "t2"]
    assert "newest 2 of 3" in done.err
    assert len(trace.json("list")) == 3
