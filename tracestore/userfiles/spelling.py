"""Slips of the keyboard, told apart from names that are meant to differ."""

import re
from collections.abc import Iterable
from itertools import takewhile
from operator import eq


def is_like(word: str, name: str) -> bool:
    """Whether `word` is `name` in any letter case, give or take one letter or a swap of two."""
    one, other = word.lower(), name.lower()
    if one == other:
        return True
    if abs(len(one) - len(other)) > 1 or _family(one) == _family(other):
        return False
    same = sum(1 for _ in takewhile(bool, map(eq, one, other)))
    one, other = one[same:], other[same:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]


def meant(word: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `word` is a slip for; None if it is one of them, or like none."""
    alike = sorted(
        (name for name in names if is_like(word, name)), key=lambda name: (name.lower() != word.lower(), name)
    )
    return None if word in alike else next(iter(alike), None)


def _family(name: str) -> str:
    """What `rules2` shares with `rules`, and `set_price` with `get_price`."""
    return re.sub(r"\d", "", name).replace("set", "get")
