"""The pricing of model calls, by what a model charged for each kind of token at the time."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracestore.model.events import Event
from tracestore.query.connection import Connection

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

    from tracestore.config.project import Price

_KINDS = ("input", "cache_read", "cache_write", "cache_write_1h", "output")
_DEFAULTS = {"cache_read": "input", "cache_write": "input", "cache_write_1h": "cache_write"}
_COLUMNS = {"model": "VARCHAR", "tier": "VARCHAR", "slot": "BIGINT", "above": "BIGINT", "up_to": "BIGINT"}
_FREE_PROVIDERS = ("scripted", "ollama", "lmstudio", "llama.cpp")  # a case's script, and the user's own machine
_BEDROCK = re.compile(r"(?:[a-z-]+\.)?[a-z]+\.[a-z]")  # us.anthropic.claude-…
_SLOT_SECONDS = 1800  # as in `store.calls`; off-peak prices begin on the half hour

Rates = dict[str, float]  # dollars for a million tokens, by kind


def price_calls(connection: Connection, own: Mapping[str, "Price"], *, reported_too: bool = False) -> None:
    """Make `store.priced_calls` and `store.costs` for the traces in scope. `own` prices go before the list's.

    Rates are looked up once and multiplied in SQL, since the library would take minutes over a million calls.
    With `reported_too`, the calls that a source's own figure covers also get their `list_cost`.
    """
    connection.execute(Path(__file__).with_name("calls.sql").read_text(encoding="utf-8"))
    query = "SELECT DISTINCT model, tier, slot FROM store.calls WHERE (is_to_price OR ?) AND model NOTNULL"
    wanted = connection.rows(query, reported_too)
    rows = [
        {"model": model, "tier": tier, "slot": slot, "above": above, "up_to": up_to, **rates}
        for model, tier, slot in wanted
        for above, up_to, rates in _bands(model, tier, slot, own)
    ]
    connection.make_table("store.rates", _COLUMNS | dict.fromkeys(_KINDS, "DOUBLE"), rows)
    connection.execute(Path(__file__).with_name("costs.sql").read_text(encoding="utf-8"))


def cost_of_call(model: str, call: Event, own: Mapping[str, "Price"]) -> float | None:
    """What one call that is made now costs; None if its model has no price."""
    given, cached = call.input_tokens or 0, call.cache_read_tokens or 0
    tokens = {"input": given - cached, "cache_read": cached, "output": call.output_tokens or 0}
    for above, up_to, rates in _bands(model, "", int(datetime.now(UTC).timestamp()) // _SLOT_SECONDS, own):
        if above < given <= up_to:
            return sum(rates[kind] * number for kind, number in tokens.items()) / 1e6
    return None


def context_window(model: str) -> int | None:
    """The most tokens that a listed model takes."""
    return listed.context_window if (listed := _listed(model)) else None


def _bands(model: str, tier: str, slot: int, own: Mapping[str, "Price"]) -> Iterator[tuple[int, int, Rates]]:
    """A model's rates for each range of input sizes. A long context makes all of a call's tokens dearer."""
    prices = _prices(model, tier, datetime.fromtimestamp(slot * _SLOT_SECONDS, UTC), own)
    if prices is None:
        return
    starts = sorted({-1, *(step.start for price in prices.values() for step in getattr(price, "tiers", ()))})
    for above, up_to in zip(starts, [*starts[1:], 2**62], strict=True):
        rates: Rates = {}
        for kind in _KINDS:
            price: Any = prices.get(kind)
            if hasattr(price, "tiers"):
                price = next((step.price for step in reversed(price.tiers) if step.start <= above), price.base)
            rates[kind] = rates.get(_DEFAULTS.get(kind, ""), 0.0) if price is None else float(price)
        yield above, up_to, rates


def _prices(model: str, tier: str, when: datetime, own: Mapping[str, "Price"]) -> dict[str, Any] | None:
    """A model's price for each kind of token, as a number or in the library's tiers; None if it is not known."""
    provider, _, name = model.partition("/")
    if given := own.get(model) or own.get(name):
        return vars(given)
    if provider in _FREE_PROVIDERS or name.endswith(("-free", ":free")):
        return {}
    if not (listed := _listed(model)):
        return None
    prices = listed.get_prices(when, dict.fromkeys(("service_tier", "speed", "processing"), tier))
    return {kind: getattr(prices, f"{kind}_mtok") for kind in _KINDS}


@cache
def _listed(model: str) -> "ModelInfo | None":
    """A model's entry in the price list: that of the provider in front of its name, or else that of its maker."""
    from genai_prices.data_snapshot import get_snapshot  # it takes a quarter of a second

    provider, _, rest = model.partition("/")
    name = model.rpartition("/")[2]
    guesses: list[tuple[str, str | None]] = [(rest, provider)] if rest else []
    guesses += [(model, None), (name, "aws" if _BEDROCK.match(name) else None)]
    for reference, provider_id in guesses:
        with suppress(LookupError):
            return get_snapshot().find_provider_model(reference, None, provider_id, None)[1]
    return None
