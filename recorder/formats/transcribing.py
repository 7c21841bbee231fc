"""The other way from `written.py`: stored events as the steps of a written trace."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from tracestore.events import Json

ROOT = "/project"
_BULKY_ARGUMENTS = {"content", "oldString", "newString", "edits", "description", "prompt", "todos", "timeout"}
_USUAL_AUTHORS = {"human", "agent", "parent"}
# From the leanest form to the whole: the longest message and the longest other text, in characters.
DETAIL: tuple[tuple[int | None, int | None], ...] = ((400, 0), (400, 200), (2000, 2000), (None, None))


def is_step(event: Json) -> bool:
    return event["kind"] in ("message", "tool_call", "permission")


def steps_of(events: Sequence[Json], root: str | None, detail: tuple[int | None, int | None]) -> list[Json]:
    """`events` are rows of the store. One whose `task` call is not among them is left out."""
    lists: dict[int | None, list[Json]] = {None: []}
    batches = Counter((event["session_id"], event["batch"]) for event in events if event["kind"] == "tool_call")
    for event in events:
        if (steps := lists.get(event["parent_seq"])) is not None:
            step = _moved(_step(event, *detail), root)
            if event["kind"] == "tool_call" and batches[event["session_id"], event["batch"]] > 1:
                step["parallel"] = True
            if event["kind"] == "tool_call" and event["tool"] == "task":
                step["child"] = lists[event["seq"]] = []
            steps.append(step)
    return _without_blanks(lists[None])


def as_yaml(written: Json) -> str:
    """An item of a list, with a step to a line as people type them."""
    return "".join(f"{line}\n" for line in _lines([written], "steps", ""))


def _lines(entries: list[Json], nested: str, indent: str) -> Iterator[str]:
    for entry in entries:
        if nested not in entry:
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
    if event["kind"] == "message":
        step = {"kind": "assistant" if event["author"] == "agent" else "user"}
        step["text"] = _cut(event["text"] or "", longest_message)
        return step if event["author"] in _USUAL_AUTHORS else step | {"author": event["author"]}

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
        "exit": event["exit_code"] or None,
        "reply": event["reply"],
        "output": _cut(event["output"] or "", longest_message if failed and longest == 0 else longest) or None,
    }


def _cut(text: str, most: int | None) -> str:
    """A question or a verdict comes at the end, so the middle goes."""
    if most is None or len(text) <= most:
        return text
    return f"{text[: most // 2]} … {text[-most // 2 :]}" if most else ""


def _moved(value: Any, root: str | None) -> Any:
    """Without the folder that the agent worked in, which names someone's machine."""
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
