"""Stored events as the steps of a written trace."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from tracestore.model.events import Json

ROOT = "/project"
_BULKY_ARGUMENTS = {
    *("content", "oldString", "newString", "old_string", "new_string", "file_text", "edits"),
    *("description", "prompt", "message", "todos", "timeout"),
}
_USAGE = ("input_tokens", "output_tokens", "cost")
# From the leanest form to the whole: the longest message and the longest other text, in characters.
DETAIL: tuple[tuple[int | None, int | None], ...] = ((400, 0), (400, 200), (2000, 2000), (None, None))


def is_step(event: Json) -> bool:
    """Whether an event can be written as a step. Those of a subagent that no call started cannot."""
    is_placed = not event["depth"] or event["parent_seq"] is not None
    return is_placed and event["kind"] in ("message", "tool_call", "permission", "interruption", "rewind")


def steps_of(events: Sequence[Json], root: str | None, detail: tuple[int | None, int | None]) -> list[Json]:
    """The written steps for `events`, which are rows of the store.

    A subagent's event whose `task` call is not among them is left out.
    """
    lists: dict[int | None, list[Json]] = {None: []}
    places: dict[int | None, list[int]] = defaultdict(list)  # the `seq` of each step in those lists
    batches = Counter((event["session_id"], event["batch"]) for event in events if event["kind"] == "tool_call")
    for event in events:
        if (steps := lists.get(event["parent_seq"])) is not None:
            step = _moved(_step(event, *detail), root) | event.get("usage", {}) | {"copied": event["copied"] or None}
            if event["kind"] == "tool_call" and batches[event["session_id"], event["batch"]] > 1:
                step["parallel"] = True
            if event["kind"] == "tool_call" and event["tool"] == "task":
                step["child"] = lists[event["seq"]] = []
            if event["kind"] == "rewind":
                first = event["seq"] if event["call_seq"] is None else event["call_seq"]
                step["to"] = bisect_left(places[event["parent_seq"]], first) + 1
                if step["to"] > len(steps):  # nothing that it took back is among the events
                    continue
            steps.append(step)
            places[event["parent_seq"]].append(event["seq"])
    return _without_blanks(lists[None])


def heading(facts: Json) -> Json:
    """The keys that a written trace has beside its steps, from any of the trace's rows."""
    return {
        "agent": facts["trace_agent"],
        "root": facts["root"] and ROOT,
        "blind_spots": [spot for spot in facts["blind_spots"] or () if spot != "file_contents"],
    }


def whole(rows: Sequence[Json]) -> Json:
    """A trace in the written form, as fully as that allows. A model call's usage goes to the reply that follows it."""
    facts, events = rows[0], [dict(row) for row in rows if is_step(row)]
    replies = [event for event in events if event["author"] == "agent" and not event["copied"]]
    places = [reply["seq"] for reply in replies]
    for row in rows if replies else ():
        reply = replies[min(bisect_left(places, row["seq"]), len(replies) - 1)]
        for key in _USAGE:
            if row[key] is not None and not row["copied"]:
                reply.setdefault("usage", {})[key] = reply.get("usage", {}).get(key, 0) + row[key]
    about = {
        "id": facts["trace_id"],
        "note": facts["title"],
        "model": facts["trace_model"],
        "started_at": facts["started_at"] and facts["started_at"].isoformat(),
    }
    known = {key: value for key, value in (about | heading(facts)).items() if value}
    return known | {"steps": steps_of(events, facts["root"], DETAIL[-1])}


def as_yaml(written: Json) -> str:
    """A written trace as an item of a YAML list, with a step to a line as people type them."""
    return "".join(f"{line}\n" for line in _lines([written], "steps", ""))


def _lines(entries: list[Json], nested: str, indent: str) -> Iterator[str]:
    for entry in entries:
        if not entry.get(nested):
            yield f"{indent}- {_inline(entry)}"
            continue
        for number, (key, value) in enumerate(entry.items()):
            yield f"{indent}{'  ' if number else '- '}{key}:{'' if key == nested else f' {_inline(value)}'}"
        yield from _lines(entry[nested], "child", f"{indent}    ")


class _OneLine(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_OneLine.add_representer(str, _OneLine.represent_str)


def _inline(value: object) -> str:
    listed = yaml.dump(
        [value], Dumper=_OneLine, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30
    )
    return listed.strip()[1:-1]


def _step(event: Json, longest_message: int | None, longest: int | None) -> Json:
    if event["kind"] in ("interruption", "rewind"):
        return {"kind": event["kind"]}
    if event["kind"] == "message":
        step = {"kind": "assistant" if event["author"] == "agent" else "user"}
        step["text"] = _cut(event["text"] or "", longest_message)
        is_usual = event["author"] in ("agent", "parent" if event["depth"] else "human")
        return step if is_usual else step | {"author": event["author"]}

    arguments = json.loads(event["args"] or "{}")
    arguments = {
        name: _cut(value, longest) if name in _BULKY_ARGUMENTS and isinstance(value, str) else value
        for name, value in (arguments if isinstance(arguments, dict) else {}).items()
        if longest != 0 or name not in _BULKY_ARGUMENTS
    }
    if event["kind"] == "permission":
        return {"kind": "permission", "tool": event["tool"], "args": arguments, "reply": event["reply"] or "reject"}
    failed = event["status"] == "error"
    return {
        "kind": "tool",
        "tool": event["tool"],
        "args": arguments,
        "status": None if event["status"] == "ok" or (failed and event["exit_code"]) else event["status"],
        "exit": event["exit_code"] if longest is None else event["exit_code"] or None,
        "reply": event["reply"],
        "output": _cut(event["output"] or "", longest_message if failed and longest == 0 else longest) or None,
    }


def _cut(text: str, most: int | None) -> str:
    """`text` shortened to about `most` characters. The middle goes, since a question or a verdict comes at the end."""
    if most is None or len(text) <= most:
        return text
    return f"{text[: most // 2]} … {text[-most // 2 :]}" if most else ""


def _moved(value: Any, root: str | None) -> Any:
    """`value` with `ROOT` in place of the folder that the agent worked in, which names someone's machine."""
    if isinstance(value, dict):
        return {key: _moved(item, root) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, root) for item in value]
    return value.replace(root, ROOT) if isinstance(value, str) and root and len(root) > 1 else value


def _without_blanks(steps: list[Json]) -> list[Json]:
    return [
        {
            key: _without_blanks(value) if key == "child" else value
            for key, value in step.items()
            if value not in (None, [], {})
        }
        for step in steps
    ]
