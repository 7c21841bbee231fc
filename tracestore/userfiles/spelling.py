"""Slips of the keyboard, told apart from names that are meant to differ."""

import re
from collections.abc import Iterable
from itertools import takewhile
from operator import eq

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEGATION = re.compile(
    r"\w*not|\w+not(?!e)\w+|not(?!e|i)\w+|no|non|none|never|without|(?:do|does|did|must|should|ca|wo|is)nt|un(?!i|til|der)\w+"
    r"|deny|ban|banned|absent|absence|missing|gone|lacks?|fails?"
    r"|(?:deni|disallow|disabl|forbid|prohibit|exclu|skip|avoid|reject|refus|block|ignor|omit|delet|remov)\w*"
)
_LOWER_BOUND, _UPPER_BOUND = re.compile(r"min\w*|least"), re.compile(r"max\w*|most|limit")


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


def words_of(name: str) -> list[str]:
    """The words of a name in camelCase, snake_case or the like, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def are_opposed(one: str, other: str) -> bool:
    """Whether one name says no where the other says yes, or sets an upper bound where the other sets a lower."""
    ours, theirs = words_of(one), words_of(other)

    def has(words: list[str], pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, words))

    pairs = (ours, theirs), (theirs, ours)
    crossed = any(has(low, _LOWER_BOUND) and has(high, _UPPER_BOUND) for low, high in pairs)
    return crossed or has(ours, _NEGATION) != has(theirs, _NEGATION)


def _family(name: str) -> str:
    """What `rules2` shares with `rules`, and `set_price` with `get_price`."""
    return re.sub(r"\d", "", name).replace("set", "get")
