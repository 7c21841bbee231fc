"""The tokens and cost in an ATIF step's `metrics`, and those that only a trajectory's `final_metrics` has."""

from collections.abc import Iterator, Sequence

from recorder.formats.opencode.tokens import logs_reasoning_apart
from recorder.normalize.jsontext import as_integer, as_number, as_object
from recorder.normalize.usage import add_usage, set_tier
from tracestore.model.events import Event, Json

_INPUT = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "cache_write_1h_tokens")
_OUTPUT = ("output_tokens", "reasoning_tokens")


def add_metrics(calls: Sequence[Event], metrics: Json, agent: Json) -> None:
    """Give a step's model calls its metrics. `agent` is the trajectory's."""
    extra = as_object(metrics.get("extra"))
    for whole_name, part_name in _left_out(agent):
        if part := as_integer(extra.get(part_name)):
            metrics = metrics | {whole_name: (as_integer(metrics.get(whole_name)) or 0) + part}
    whole = _measured(metrics)
    for column in (*_INPUT, *_OUTPUT, "cost"):
        _share(calls, column, getattr(whole, column))
    for call in calls:
        set_tier(call, extra.get("service_tier"))
        set_tier(call, extra.get("speed"))


def add_totals(own: Sequence[Event], others: Sequence[Event], totals: Json) -> None:
    """Give a trajectory's `own` model calls its total input, output or cost, if none of them has that.

    A total also covers the `others`, which are those of its subagents and of the files that it continues, unless it
    is too small for that.
    """
    whole = _measured({name.removeprefix("total_"): value for name, value in totals.items()})
    for columns in (_INPUT, _OUTPUT, ("cost",)):
        if any(getattr(call, columns[0]) is not None for call in own):
            continue
        for column in columns:
            total, counted = getattr(whole, column), sum(getattr(call, column) or 0 for call in others)
            if total:
                _share(own, column, total - counted if total >= counted else total)


def _left_out(agent: Json) -> Iterator[tuple[str, str]]:
    """The counts that Harbor's converter of `agent` gives without a part, each with that part's name under `extra`."""
    if agent.get("name") in ("opencode", "mimo", "openclaw"):
        yield "prompt_tokens", "cache_write_tokens"
    if agent.get("name") == "opencode" and logs_reasoning_apart(agent.get("version")):
        yield "completion_tokens", "reasoning_tokens"


def _measured(metrics: Json) -> Event:
    """`metrics` as one model call. A cost that the converter marks as worked out from list prices is left out."""
    whole = Event("model_call", "")
    add_usage(whole, metrics)
    if as_object(metrics.get("extra")).get("cost_source") in (None, "cursor_cli"):
        whole.cost = as_number(metrics.get("cost_usd"))
    return whole


def _share(calls: Sequence[Event], column: str, total: float | None) -> None:
    """Share `total` among `calls`. Tokens go evenly, since one huge call would be priced higher, and a cost last."""
    if total is None:
        return
    for number, call in enumerate(calls, 1):
        if column == "cost":
            call.cost = total if number == len(calls) else 0.0
        else:
            setattr(call, column, (total + number - 1) // len(calls))
