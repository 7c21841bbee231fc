"""How sure a rate is, and whether a difference between two rates could be chance."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import exp, lgamma, sqrt
from statistics import NormalDist
from typing import NamedTuple

_ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - _ALPHA / 2)
_ROUNDING = 1 + 1e-7  # chances that are equal must count as equal
_NEGLIGIBLE = 1e-30

Count = tuple[int, int]  # so many hits, of so many tries


class ExactTest(NamedTuple):
    """The two-sided `p_value` of a difference, and the `least` that any split of the same hits could have had."""

    p_value: float
    least: float


def interval(hits: float, tries: float) -> tuple[float, float]:
    """Wilson's 95% interval of a rate, which also holds for few tries and at 0 or 100%."""
    centre = (hits + _Z**2 / 2) / (tries + _Z**2)
    half = _Z * sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return round(max(0.0, centre - half), 4), round(min(1.0, centre + half), 4)


def exact_test(strata: Iterable[tuple[Count, Count]]) -> ExactTest:
    """Fisher's exact test of two sides. With several strata, such as cases, hits are compared only within each."""
    chances, seen = {0: 1.0}, 0  # of each number of hits on the first side
    for (hits, tries), (other_hits, other_tries) in strata:
        seen += hits
        own, summed = _hypergeometric(hits + other_hits, tries, other_tries), dict[int, float]()
        for before, chance in chances.items():
            for more, its_chance in own.items():
                summed[before + more] = summed.get(before + more, 0) + chance * its_chance
        chances = {number: chance for number, chance in summed.items() if chance > _NEGLIGIBLE}

    def at_most(limit: float) -> float:
        return float(f"{min(1.0, sum(chance for chance in chances.values() if chance <= limit * _ROUNDING)):.4g}")

    return ExactTest(at_most(chances.get(seen, 0)), at_most(min(chances.values())))


def could_be_chance(tests: Sequence[ExactTest]) -> list[bool]:
    """For each of several tests, whether chance explains it, given that one in twenty would stand out anyway.

    This is Tarone's correction: like Bonferroni's, but a test with too few hits to ever stand out does not count.
    """
    counted = next(n for n in count(1) if sum(test.least <= _ALPHA / n for test in tests) <= n)
    return [test.p_value > _ALPHA / counted for test in tests]


def _hypergeometric(hits: int, tries: int, other_tries: int) -> dict[int, float]:
    """The chance of each number of the `hits` falling on the side that has `tries`."""
    ways = _log_choose(tries + other_tries, hits)
    possible = range(max(0, hits - other_tries), min(hits, tries) + 1)
    return {n: exp(_log_choose(tries, n) + _log_choose(other_tries, hits - n) - ways) for n in possible}


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
