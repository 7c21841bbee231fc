"""Work that overlaps with the making of its input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracestore.write.prefetch import overlapped


@given(st.integers(0, 5), st.integers(0, 5), st.sampled_from(["maker", "consumer"]))
def test_overlapped_work_keeps_its_order_and_stops_at_either_sides_failure(count, bad, side):
    got, ended = [], []

    def checked(numbers, own_side):
        for number in numbers:
            if (number, own_side) == (bad, side):
                raise KeyError(side)
            yield number

    def consume(numbers):
        for number in checked(numbers, "consumer"):
            got.append(number)
        ended.append(True)
        return "done"

    if bad < count:
        with pytest.raises(KeyError, match=side):
            overlapped(consume, checked(range(count), "maker"))
    else:
        assert overlapped(consume, checked(range(count), "maker")) == "done"
    assert (got, bool(ended)) == (list(range(min(bad, count))), bad >= count)
