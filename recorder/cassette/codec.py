"""A trace's exchanges in their stored form, in which what a request sends again is stored only once.

In `request`, a list holds just its new items, and any other long value that is not new is null. `repeats` says where
the rest is, by the number of an earlier exchange: for a list as runs of `[position, exchange, start, count]`.
"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

from pydantic_core import to_json

from recorder.cassette.exchange import Exchange, HttpRequest, HttpResponse
from recorder.cassette.replies import reply_of
from recorder.cassette.rewrite import Change, edited
from recorder.normalize.jsontext import as_text, map_text
from recorder.secrets.marks import mark
from tracestore.model.events import MARK, Event, Json, Trace

log = logging.getLogger(__name__)

HOW_TO_RECORD = "`trace record --cassette` and `trace proxy` record one."

_SHORTEST_REPEATED = 200
_FIELDS = [each.name for each in fields(Exchange)]


@dataclass
class Packer:
    """The encoder of a trace's exchanges into their stored form. It must get them in the order they are stored in."""

    _count: int = 0
    _numbers: dict[bytes, int] = field(default_factory=dict)
    _lists: dict[tuple[int, str], list[int]] = field(default_factory=dict)
    _latest: dict[tuple[str, int], tuple[int, int]] = field(default_factory=dict)
    _first: dict[tuple[str, int], int] = field(default_factory=dict)

    def pack(self, call: HttpRequest, upstream: str, answer: HttpResponse) -> Json:
        exchange = Exchange.of(call, upstream, answer)
        if exchange.ending == "abandoned" and reply_of(exchange).is_finished:
            exchange = replace(exchange, ending="whole")
        if isinstance(exchange.request, dict):
            split = {name: self._split(name, value) for name, value in exchange.request.items()}
            repeats = {name: where for name, (_, where) in split.items() if where not in (None, [])}
            exchange = replace(exchange, request={name: new for name, (new, _) in split.items()}, repeats=repeats)
        self._count += 1
        # An error can quote the key, which may fit no pattern.
        for secret in call.credentials():
            exchange = edited(exchange, _without(secret))
        return vars(exchange)

    def _number(self, value: Any) -> int:
        return self._numbers.setdefault(to_json(value), len(self._numbers))

    def _split(self, name: str, value: Any) -> tuple[Any, Any]:
        """The part of `value` that is new, and where the rest is."""
        if isinstance(value, list):
            return self._split_list(name, value)
        if len(to_json(value)) < _SHORTEST_REPEATED:
            return value, None
        first = self._first.setdefault((name, self._number(value)), self._count)
        return (value, None) if first == self._count else (None, first)

    def _split_list(self, name: str, items: list[Any]) -> tuple[list[Any], list[list[int]]]:
        numbers = self._lists[self._count, name] = list(map(self._number, items))
        new, runs = [], list[list[int]]()
        for position, (item, number) in enumerate(zip(items, numbers, strict=True)):
            at, source, start, count = runs[-1] if runs else (-1, self._count, 0, 0)
            if at + count == position and self._lists[source, name][start + count : start + count + 1] == [number]:
                runs[-1][-1] += 1
            elif place := self._latest.get((name, number)):
                runs.append([position, *place, 1])
            else:
                new.append(item)
        self._latest |= {(name, number): (self._count, n) for n, number in reversed(list(enumerate(numbers)))}
        return new, runs


def unpack(stored: Iterable[Json]) -> list[Exchange]:
    """The exchanges decoded from their stored form, in the order in which they began.

    Their requests share what they repeat, so none may be changed in place.
    """
    exchanges: list[Exchange] = []
    for exchange in map(_loaded, stored):
        if exchange.repeats:
            whole = {name: _joined(name, exchange, exchanges) for name in exchange.repeats}
            exchange = replace(exchange, request=exchange.fields | whole, repeats={})
        exchanges.append(exchange)
    return sorted(exchanges, key=lambda exchange: exchange.started_at or "")


def exchanges_of(trace: Trace) -> list[Exchange]:
    return unpack(event.exchange for event in trace.events if event.exchange)


def models_in(stored: Json) -> list[str]:
    """The model that a stored exchange asks for, and the one that answered."""
    exchange = _loaded(stored)
    return list(filter(None, [as_text(exchange.fields.get("model")), reply_of(exchange).model]))


def warn_of_marks(trace_id: str, exchanges: list[Exchange]) -> None:
    """Warn if any reply holds a redaction mark, which a replay would give the agent in place of the secret."""
    replies = (reply_of(exchange) for exchange in exchanges)
    if marked := [str(number) for number, reply in enumerate(replies, 1) if MARK in str(reply.parts)]:
        log.warning(
            "%s: secrets were redacted in the replies to request %s, so the agent gets marks in their place.",
            trace_id,
            ", ".join(marked),
        )


def edit_stored(stored: Json, change: Change) -> Json:
    return vars(edited(_loaded(stored), change))


def add_cassette(trace: Trace, stored: Iterable[tuple[Json, Json | None]]) -> None:
    """Append an `exchange` event for each stored exchange, which comes with its `extra`.

    They go after all else, so that a cassette moves no other event.
    """
    for packed, extra in stored:
        exchange = _loaded(packed)
        event = Event("exchange", exchange.session or trace.trace_id, exchange=packed, extra=extra)
        event.ts, event.end_ts = exchange.span
        event.model = as_text(exchange.fields.get("model"))
        event.text = f"{exchange.method} {exchange.route}: {exchange.status or 'no response'}"
        event.text += "" if exchange.ending == "whole" else f", {exchange.ending}"
        event.status = "ok" if exchange.ending == "whole" and (exchange.status or 0) < 400 else "error"
        trace.append(event)


def _loaded(stored: Json) -> Exchange:
    """A stored exchange as an `Exchange`. Keys that a later tracestore added are passed over."""
    return Exchange(**{name: stored[name] for name in _FIELDS})


def _without(secret: str) -> Change:
    return lambda value: map_text(value, lambda text: text.replace(secret, mark("api-key")))


def _joined(name: str, exchange: Exchange, earlier: list[Exchange]) -> Any:
    where = exchange.repeats[name]
    if isinstance(where, int):
        return earlier[where].fields[name]
    new: Iterator[Any] = iter(exchange.fields[name])
    items: list[Any] = []
    for position, source, start, count in where:
        items += [next(new) for _ in range(position - len(items))]
        items += earlier[source].fields[name][start : start + count]
    return [*items, *new]
