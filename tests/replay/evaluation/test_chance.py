"""Intervals and exact tests, against values from SciPy."""

import pytest

from replay.evaluation.chance import could_be_chance, exact_test, interval


@pytest.mark.parametrize(
    ("hits", "tries", "bounds"), [(0, 10, (0, 0.2775)), (10, 10, (0.7225, 1)), (81, 263, (0.2553, 0.3662))]
)
def test_wilson_intervals(hits, tries, bounds):
    assert interval(hits, tries) == bounds


@pytest.mark.parametrize(
    ("strata", "p_value"),
    [
        ([((3, 4), (1, 4))], 0.4857),
        ([((1, 10), (11, 14))], 0.002759),
        ([((0, 50), (0, 9))], 1),
        ([((1, 1), (0, 1))] * 8 + [((0, 1), (1, 1)), ((1, 1), (1, 1))], 0.03906),  # the sign test of 8 in 9
    ],
)
def test_exact_tests(strata, p_value):
    assert exact_test(strata).p_value == p_value


def test_a_difference_must_be_clearer_among_many_that_could_stand_out():
    slight, even, rare = (exact_test([sides]) for sides in (((1, 20), (8, 20)), ((9, 20), (9, 20)), ((1, 20), (0, 20))))
    assert could_be_chance([slight, *[rare] * 9])[0] is False
    assert could_be_chance([slight, *[even] * 9])[0] is True
