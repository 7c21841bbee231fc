"""Delta debugging for a test that costs the same for one candidate as for many."""

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")

_MOST_PARTS = 32
_MOST_ROUNDS = 12


def shrink(items: list[T], may_go: Callable[[T], bool], holds: Callable[[Sequence[list[T]]], list[bool]]) -> list[T]:
    """`items` less as many as can go while the rest `holds`. It need not be the very shortest."""
    kept, count = set(range(len(items))), _MOST_PARTS

    def removable(gaps: list[set[int]]) -> list[set[int]]:
        verdicts = holds([[items[place] for place in sorted(kept - gap)] for gap in gaps]) if gaps else []
        return [gap for gap, verdict in zip(gaps, verdicts, strict=True) if verdict]

    for _ in range(_MOST_ROUNDS):
        loose = [place for place in sorted(kept) if may_go(items[place])]
        size = max(1, -(-len(loose) // count))
        spare = removable([set(loose[start : start + size]) for start in range(0, len(loose), size)])
        # Two parts that can each go may not be able to go together.
        together = removable(list(accumulate(reversed(spare), operator.or_))[1:])
        gap = (together or spare or [set()])[-1]
        kept -= gap
        if (size == 1 and not gap) or (not gap and count >= 4 * _MOST_PARTS):
            break
        count *= 1 if gap else 2
    return [items[place] for place in sorted(kept)]
