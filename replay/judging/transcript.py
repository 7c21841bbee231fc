"""A trace as a model is shown it: a line of JSON for each event, so that no text can pass for another event."""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from recorder.normalize.jsontext import map_text
from tracestore.model.events import Json

_BYTES_PER_TOKEN = 3  # prose has four; code and JSON come near this
_SHORTEST_OUTPUT = 200  # characters
_SPEAKERS = {"human": "user", "agent": "agent", "parent": "parent agent", "system": "program"}
_SHOWN_KINDS = ("message", "command", "tool_call", "permission", "interruption", "rewind", "error")
_UNSAFE = re.compile(r"(?i)[\x85\u2028\u2029]|<(?=/trace)")  # what JSON leaves, and could end a line or the trace
_GAPS = {
    "subagents": "The events of some subagents are missing.",
    "prompts": "What the user typed is missing.",
    "permissions": "Permission prompts that the user granted may be missing.",
}


class Excerpt(NamedTuple):
    """The text that a model sees of a trace. So many characters of its calls are `left_out`, each place marked."""

    text: str
    left_out: int = 0


def tokens_in(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN


def whole_trace(rows: Sequence[Json], room: int | None) -> Excerpt:
    """All that was said and done. With so many tokens of `room`, the longest arguments and outputs are cut to fit."""
    first_prompt = next((row["seq"] for row in rows if row["author"] == "human"), 0)
    events = [
        _event(row)
        for row in rows
        if row["kind"] in _SHOWN_KINDS and not (row["author"] == "system" and row["seq"] < first_prompt)
    ]
    notes = [_GAPS[name] for name in sorted(rows[0]["blind_spots"] or ()) if name in _GAPS]
    notes += ["The session was cut off before its end."] * (rows[0]["outcome"] != "completed")
    whole = _excerpt(events, notes)
    if room is None or tokens_in(whole.text) <= room:
        return whole
    limits = [_SHORTEST_OUTPUT * 3**power // 2**power for power in range(20)]
    too_long = bisect_left(limits, True, key=lambda limit: tokens_in(_excerpt(events, notes, limit).text) > room)
    return _excerpt(events, notes, limits[max(too_long - 1, 0)])


def exchange_at(rows: Sequence[Json], seq: int, request_seq: int | None) -> Excerpt:
    """The user's reply at `seq`, after the request that was open and all that was said since."""
    said = [row for row in rows if row["seq"] <= seq and row["depth"] == 0 and _is_talk(row)]
    earlier = [row["seq"] for row in said if row["seq"] < seq]
    start = min(seq if request_seq is None else request_seq, earlier[-1] if earlier else seq)
    return _excerpt([_event(row) for row in said if row["seq"] >= start], [])


def _is_talk(row: Json) -> bool:
    return row["author"] in ("human", "agent") or row["tool"] == "question" or row["reply"] == "reject"


def _event(row: Json) -> Json:
    event = {
        "seq": row["seq"],
        "kind": row["kind"],
        "from": _SPEAKERS.get(row["author"]),
        "in_subagent_of": row["parent_seq"],
        "before_fork": row["copied"] or None,
        "text": row["text"],
        "tool": row["native_tool"] or row["tool"],
        "args": row["args"] and json.loads(row["args"]),
        "status": row["status"],
        "exit_code": row["exit_code"],
        "output": row["output"],
        "user_answered": row["reply"],
        "goes_back_to": row["call_seq"] if row["kind"] == "rewind" else None,
    }
    return {key: value for key, value in event.items() if value is not None}


def _excerpt(events: Sequence[Json], notes: Sequence[str], limit: int | None = None) -> Excerpt:
    left_out = 0

    def shortened(text: str) -> str:
        nonlocal left_out
        if limit is None or (excess := len(text) - limit) < _SHORTEST_OUTPUT // 2:
            return text
        left_out += excess
        return f"{text[: limit // 2]}[… {excess} characters left out …]{text[limit // 2 + excess :]}"

    def line(event: Json) -> str:
        keys = ("args", "output", "text") if event.get("from") == "program" else ("args", "output")
        cut: dict[str, Any] = {key: map_text(event[key], shortened) for key in keys if key in event}
        return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(event | cut, ensure_ascii=False))

    lines = ["<trace>", *map(line, events), "</trace>", *notes]
    lines += ["The middle of long arguments and outputs is left out, where it says so."] * bool(left_out)
    return Excerpt("\n".join(lines), left_out)
