"""The wording of costs, which says where one is an estimate or lacks some calls. All of it is plain text."""

from collections.abc import Collection, Iterator
from typing import Protocol

from tracecli.output import tables
from tracestore.config.project import ADD_A_PRICE


class Costed(Protocol):
    """Anything that has a cost with its marks, as in the view `traces`."""

    @property
    def cost(self) -> float | None: ...
    @property
    def cost_estimated(self) -> bool: ...
    @property
    def unpriced_models(self) -> list[str]: ...


def phrase(cost: float | None, is_estimated: bool | None, unpriced: Collection[str]) -> str:
    """A cost in words, such as `about $0.1234`; empty if there is nothing to say."""
    known = f"{'about ' * bool(is_estimated)}${cost:.4f}" if cost else ""
    lacking = f"no price for {', '.join(sorted(unpriced))}" if unpriced else ""
    return f"{known} ({lacking})" if known and lacking else known or lacking


def marked(amount: str, is_estimated: bool | None, unpriced: Collection[str] | None) -> str:
    return f"{'~' * bool(is_estimated)}{amount}{'+' * bool(unpriced)}"


def cell(costed: Costed) -> str | None:
    if costed.cost is None:
        return None
    return tables.Numeric(marked(f"{costed.cost:.4f}", costed.cost_estimated, costed.unpriced_models))


def footnotes(listed: Collection[Costed]) -> Iterator[str]:
    """The lines that explain the `cell`s of a table."""
    if any(each.cost_estimated for each in listed):
        yield "~ is an estimate from list prices."
    if unpriced := sorted({model for each in listed for model in each.unpriced_models}):
        yield f"A cost that is missing or has a + lacks the price of {', '.join(unpriced)}. {ADD_A_PRICE}"
