"""The wording of a rate's interval, and of whether a difference could be chance."""

import math

from tracecli.output.tables import Numeric

ONE_SIDED = {"only_a": "only in A", "only_b": "only in B"}


def span(interval: tuple[float, float]) -> str:
    """An interval in whole percents, rounded outwards."""
    low, high = (round(100 * end, 6) for end in interval)
    return f"{math.floor(low)}-{math.ceil(high)}%"


def tally(hits: int, tries: int, interval: tuple[float, float]) -> str:
    """So many of so many, with the interval of that rate unless there was only one try."""
    return Numeric(f"{hits:,}/{tries:,}{f' ({span(interval)})' * (tries > 1)}")


def chance(could_be_chance: bool | None) -> str:
    return "could be chance" if could_be_chance else "is unlikely to be chance"
