"""The rewriting of the text in an exchange, to redact it or to move its paths.

A secret or a path can be split over a stream's events, and escaped again inside a call's arguments. So fragments are
joined and arguments parsed before the change, and split and written after it. What it leaves alone keeps its bytes.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from recorder.cassette import sse
from recorder.cassette.exchange import Exchange
from recorder.normalize.jsontext import object_in
from tracestore.model.arrow import compact_json

Change = Callable[[Any], Any]  # of a JSON value

_TEXT_FIELDS = ("upstream", "path", "request_headers", "request", "repeats", "headers")
_WAS_TEXT = "\0"


class _Gap(NamedTuple):
    """A placeholder for a fragment of streamed text, so that a change sees no half of a text."""

    strand: int
    position: int


def edited(exchange: Exchange, change: Change, names: Sequence[str] = _TEXT_FIELDS) -> Exchange:
    """`exchange` with `change` applied to the response's body and to the fields of these `names`.

    All go through one call of `change`, since redaction is slow to start.
    """
    lines = [] if exchange.is_base64 else sse.all_lines(exchange.body)
    events = [line.value for line in lines]
    strands = sse.streamed_texts(events)
    fragments = [[holder[name] for holder in holders] for name, holders in strands]
    texts = [{strand.meaning: "".join(pieces)} for strand, pieces in zip(strands, fragments, strict=True)]
    for number, (name, holders) in enumerate(strands):
        for position, holder in enumerate(holders):
            holder[name] = _Gap(number, position)
    fields, new_texts, new_events = changed([[getattr(exchange, name) for name in names], texts, events], change)
    exchange = replace(exchange, **dict(zip(names, fields, strict=True)))
    if (new_texts, new_events) == (texts, events):
        return exchange

    fragments = [_split("".join(text.values()), old) for text, old in zip(new_texts, fragments, strict=True)]
    before = [line.start + line.text + line.end for line in lines]
    filled = _filled(new_events, fragments, drops_logprobs=new_texts != texts)
    after = [
        text if event == line.value else line.written(event)
        for text, line, event in zip(before, sse.all_lines(exchange.body), filled, strict=True)
    ]
    return replace(exchange, body="".join(after), chunk_bytes=_moved(exchange.chunk_bytes, before, after))


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the common beginning of two sequences."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def changed(value: Any, change: Change) -> Any:
    """A JSON value with `change` applied, also inside the calls' arguments that it holds as JSON text."""
    opened = _opened(value)
    result = change(opened)
    return value if result == opened else _closed(result)


def _opened(value: Any) -> Any:
    if isinstance(value, list):
        return [_opened(item) for item in value]
    if not isinstance(value, dict):
        return value
    opened = {name: _opened(item) for name, item in value.items()}
    for name in ("arguments", "partial_json"):
        if isinstance(text := value.get(name), str) and (arguments := object_in(text)):
            opened[name] = {_WAS_TEXT: [text.encode(), arguments]}  # as bytes, which a change passes over
    return opened


def _closed(value: Any) -> Any:
    if isinstance(value, list):
        return [_closed(item) for item in value]
    if not isinstance(value, dict):
        return value
    if _WAS_TEXT in value and isinstance(value[_WAS_TEXT][0], bytes):
        text, arguments = value[_WAS_TEXT]
        return text.decode() if object_in(text.decode()) == arguments else compact_json(arguments)
    return {name: _closed(item) for name, item in value.items()}


def _split(text: str, like: list[str]) -> list[str]:
    """`text` cut into as many fragments as `like`. Those before and after the part that changed stay as they were."""
    old = "".join(like)
    head = shared_length(old, text)
    tail = shared_length(old[head:][::-1], text[head:][::-1])
    cuts = (
        cut if cut <= head else len(text) - (len(old) - cut) if cut >= len(old) - tail else min(cut, len(text) - tail)
        for cut in accumulate(map(len, like[:-1]))
    )
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _filled(value: Any, fragments: list[list[str]], drops_logprobs: bool) -> Any:
    """`value` with each `_Gap` replaced by its fragment.

    `drops_logprobs` is for a text that changed, since log probabilities spell out the old one, a token at a time.
    """
    if isinstance(value, _Gap):
        return fragments[value.strand][value.position]
    if isinstance(value, list):
        return [_filled(item, fragments, drops_logprobs) for item in value]
    if not isinstance(value, dict):
        return value
    if drops_logprobs and value.get("logprobs"):
        value = value | {"logprobs": [] if isinstance(value["logprobs"], list) else None}
    return {name: _filled(item, fragments, drops_logprobs) for name, item in value.items()}


def _moved(sizes: list[int], before: list[str], after: list[str]) -> list[int]:
    """The chunks' sizes after an edit, such that each chunk still ends in the line that it ended in."""
    old, new = ([0, *accumulate(len(line.encode()) for line in lines)] for lines in (before, after))
    ends = []
    for end in accumulate(sizes):
        line = min(bisect_left(old, end), len(old) - 1)
        ends.append(new[line] if end >= old[line] else min(new[line - 1] + end - old[line - 1], new[line]))
    return [end - start for start, end in pairwise([0, *ends])]
