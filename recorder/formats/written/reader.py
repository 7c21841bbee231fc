"""The reader of written traces: examples typed as YAML, JSON or JSON Lines of `{id, steps}`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn, get_args

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile
from recorder.normalize import jsontext
from recorder.normalize.ids import content_id
from recorder.normalize.problems import Problems
from recorder.normalize.tool_calls import is_refusal
from recorder.normalize.tool_names import neutral_name
from tracestore.config.tools import NEUTRAL_TOOLS
from tracestore.errors import InputError, suggest
from tracestore.model.events import BLIND_SPOTS, STATUSES, Author, Event, Json, Status, Trace
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import decode

_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml")
_STEPS_KEY = re.compile(rb"""(?:"steps"|'steps'|\bsteps)\s*:""")
_TRACE_KEYS = dict.fromkeys(("id", "agent", "model", "root", "started_at", "note"), str) | {
    "steps": list,
    "expect": dict,
    "violations": list,
    "blind_spots": list,
}
_CALL_KEYS = {"kind": str, "copied": bool, "tool": str, "args": dict}
_MESSAGE_KEYS = {"kind": str, "copied": bool, "text": str, "author": str}
_STEP_KEYS: dict[str, Mapping[str, type]] = {
    "user": _MESSAGE_KEYS,
    "assistant": _MESSAGE_KEYS | {"input_tokens": int, "output_tokens": int, "cost": float},
    "tool": _CALL_KEYS | {"status": str, "output": str, "exit": int, "reply": str, "parallel": bool, "child": list},
    "permission": _CALL_KEYS | {"reply": str},
    "interruption": {"kind": str, "copied": bool},
    "rewind": {"kind": str, "copied": bool, "to": int},
}
_REQUIRED = {"user": "text", "assistant": "text", "tool": "tool", "permission": "tool"}
_TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "keys and values",
}
_ANSWER = re.compile(r'"="(.*?)"(?=, "|\.|$)')  # as in OpenCode's `"Apply it?"="Yes"`
_AUTHORS = get_args(Author)
_STATUSES: dict[str, Status] = {"completed": "ok", **{status: status for status in STATUSES}}


def survey(file: LogFile) -> list[SessionInfo] | None:
    if not _STEPS_KEY.search(file.head):
        return None
    # A broken record is looked past here, and reported when the file is read.
    first = next((record for _, record in _records(file, Problems())), None)
    taken = file.suffix in _DATA_SUFFIXES if first is None else _is_written_trace(first)
    return [SessionInfo("written")] if taken else None  # all are read together, to find an id that is taken twice


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    seen: set[str] = set()
    repeated: set[str] = set()
    for _, _, trace in _parsed(logs, context, context.problems):
        if trace.trace_id in seen:
            repeated.add(trace.trace_id)
        else:
            seen.add(trace.trace_id)
            yield trace
    if repeated:
        context.problems += _clashes(logs, context, repeated)


def _clashes(logs: list[Log], context: ImportContext, repeated: set[str]) -> Iterator[str]:
    """A problem for each trace that reuses an id with other steps.

    Ids seldom recur, so reading again costs less than remembering every trace's place and steps.
    """
    firsts: dict[str, tuple[str, int]] = {}
    for place, record, trace in _parsed(logs, context, Problems(), quietly=True):
        if trace.trace_id in repeated:
            content = hash(repr(record["steps"]))
            first_place, first_content = firsts.setdefault(trace.trace_id, (place, content))
            if first_content != content:
                yield f"{place}: the id '{trace.trace_id}' is taken by {first_place}. Choose another."


def _parsed(
    logs: list[Log], context: ImportContext, problems: Problems, *, quietly: bool = False
) -> Iterator[tuple[str, Json, Trace]]:
    for log in logs:
        for place, record in _records(context.open(log.path), problems, quietly=quietly):
            with problems.noting(place):
                yield place, record, parse_written(record, place)


def _is_written_trace(record: object) -> bool:
    """Whether `record` is meant as a written trace. Other programs' files have `steps` too, but no `kind` in them."""
    steps = jsontext.as_object(record).get("steps", [{}])
    return not isinstance(steps, list) or not steps or any("kind" in jsontext.as_object(step) for step in steps)


def _records(file: LogFile, problems: Problems, *, quietly: bool = False) -> Iterator[tuple[str, Any]]:
    found: Iterable[tuple[str, Any]] = ()
    if file.is_json:
        found = ((place, value) for place, value, _ in file.records(problems, quietly=quietly))
    else:
        with problems.noting(file.name):
            documents = [data for data, _ in yamlfile.documents(decode(file.whole(), file.name), file.name)]
            found = [(file.name, [item for data in documents for item in (data if isinstance(data, list) else [data])])]
    for place, value in found:
        records = value if isinstance(value, list) and any(isinstance(item, dict) for item in value) else [value]
        for number, record in enumerate(records if value != [] else (), 1):
            where = f"{place}: trace {number}" if len(records) > 1 else place
            with problems.noting(where):
                yield where, record if file.is_json else _as_json(record, where)


def _as_json(record: object, where: str) -> Any:
    """A YAML record in JSON's types. YAML can say more: keys that are numbers, `!!binary`, `!!float .nan`."""
    try:
        return jsontext.loads(json.dumps(record))
    except TypeError:
        _fail(where, "it holds a value that JSON cannot", "Remove the `!!` tag.")


def parse_written(record: Any, place: str) -> Trace:
    """The trace that `record` describes. Its only blind spot is the files' contents, unless it names others."""
    data = _checked(record, _TRACE_KEYS, place, required="steps")
    trace_id = data.get("id") or content_id(data)
    trace = Trace(trace_id, "written", title=data.get("note"), root=data.get("root"), cwd=data.get("root"))
    trace.trace_agent, trace.trace_model = data.get("agent"), data.get("model")
    unseen = (_choice(spot, BLIND_SPOTS, "blind spot", place) for spot in data.get("blind_spots", []))
    trace.blind_spots = sorted({"file_contents", *unseen})
    for verdict in data.get("expect", {}).values():
        _choice(verdict, ("pass", "violate", "n/a", "unknown"), "verdict", place)
    if "started_at" in data:
        trace.started_at = jsontext.as_time(data["started_at"])
        if not trace.started_at:
            _fail(place, f"started_at '{data['started_at']}' is not an ISO time", "Write it as 2026-03-01T14:00:00Z.")
    _add_steps(trace, data["steps"], None, place)
    if trace.events:
        trace.events[0].extra = {key: data[key] for key in ("expect", "violations") if key in data} or None
    return trace


def _add_steps(trace: Trace, steps: list[Any], task: Event | None, place: str) -> None:
    session_id = f"{trace.trace_id}/{task.seq}" if task else trace.trace_id
    agent = jsontext.as_text((task.args or {}).get("subagent_type")) if task else trace.trace_agent
    open_batch: int | None = None  # of text and permissions that wait for their call
    parallel_batch: int | None = None
    guards: list[Event] = []
    earlier: list[Event] = []
    for number, raw in enumerate(steps, 1):
        where = f"{place}: step {number}"
        kind = _choice(jsontext.as_object(raw).get("kind"), _STEP_KEYS, "kind", where)
        step = _checked(raw, _STEP_KEYS[kind], where, required=_REQUIRED.get(kind, "kind"))
        event = _event(step, session_id, task, where)
        event.agent, event.model, event.copied = agent, trace.trace_model, step.get("copied", False)
        if task:
            event.depth, event.parent_seq = task.depth + 1, task.seq
        if kind == "rewind":
            event.call_seq = _taken_back(step.get("to"), earlier, where).seq
        earlier.append(event)

        if kind == "tool":
            trace.append(event, parallel_batch if step.get("parallel") and parallel_batch is not None else open_batch)
            open_batch, parallel_batch = None, event.batch if step.get("parallel") else None
            if guards and (guard := next((guard for guard in guards if _is_about(guard, event)), None)):
                guards.remove(guard)
                guard.call_seq = event.seq
                if guard.status == "denied" and (event.status == "error" or "status" not in step):
                    event.status = "denied"
            if "child" in step:
                _add_steps(trace, step["child"], event, f"{where}: child")
        elif kind == "permission":
            guards.append(trace.append(event, open_batch))
            open_batch = event.batch
        else:
            trace.append(event)
            open_batch, parallel_batch, guards = event.batch if kind == "assistant" else None, None, []


def _taken_back(number: int | None, earlier: list[Event], where: str) -> Event:
    """The first event that a rewind takes back: that of step `number`, or else the user's last message."""
    if number is None:
        last = next((event for event in reversed(earlier) if event.author == "human"), None)
        return last or _fail(where, "there is no message of the user's to take back")
    if not 1 <= number <= len(earlier):
        _fail(where, "'to' must be the number of an earlier step", "Steps count from 1.")
    return earlier[number - 1]


def _is_about(permission: Event, call: Event) -> bool:
    """Whether `permission` may be the prompt for `call`.

    A prompt may go by the name of a group of tools, such as `edit`, or by a reason, such as `external_directory`.
    """
    asked, given = permission.args or {}, call.args or {}
    groups = [{"write": "edit"}.get(event.tool or "", event.tool) for event in (permission, call)]
    if groups[0] != groups[1] and groups[0] in ("bash", "edit", "task"):
        return False
    return all(asked[key] == given[key] for key in ("command", "filePath") if key in asked and key in given)


def _event(step: Json, session_id: str, task: Event | None, where: str) -> Event:
    if step["kind"] in ("interruption", "rewind"):
        return Event(step["kind"], session_id)
    if "text" in step:
        usual = "agent" if step["kind"] == "assistant" else "parent" if task else "human"
        author = _choice(step.get("author", usual), _AUTHORS, "author", where)
        usage = {key: step[key] for key in ("input_tokens", "output_tokens", "cost") if key in step}
        if too_large := next((key for key, number in usage.items() if jsontext.as_number(number) is None), None):
            _fail(where, f"'{too_large}' is too large")
        return Event("message", session_id, author=author, text=step["text"], **usage)
    event = Event("tool_call", session_id)
    event.tool, event.native_tool, event.args = neutral_name(step["tool"]), step["tool"], step.get("args", {})
    if step["kind"] == "permission":
        event.kind = "permission"
        event.reply = _choice(step.get("reply"), ("once", "always", "reject"), "reply", where)
        event.status = "denied" if event.reply == "reject" else "ok"
        return event
    event.output, event.exit_code = step.get("output"), jsontext.as_integer(step.get("exit"))
    event.status = _STATUSES[_choice(step.get("status", "completed"), _STATUSES, "status", where)]
    if event.status == "error" and is_refusal(event.output):
        event.status = "denied"
    elif event.status == "ok" and event.exit_code:
        event.status = "error"
    if event.tool == "question" and event.status == "ok":
        event.reply = step.get("reply") or "\n".join(_ANSWER.findall(event.output or "")) or event.output
    elif event.tool == "question":
        event.reply = step.get("reply")
    elif "reply" in step and event.tool in NEUTRAL_TOOLS:
        _fail(where, f"a call to {event.tool} has no 'reply'", "Put a step of the kind `permission` before it.")
    return event


def _checked(record: Any, types: Mapping[str, type], where: str, required: str) -> Json:
    """`record` with its keys and types checked. Not by pydantic, which would double the time of a large import."""
    if not isinstance(record, dict):
        _fail(where, "expected keys and values")
    data = {}
    for key, value in record.items():
        if type(value) is types.get(key):
            data[key] = value
        elif key not in types:
            _fail(where, f"unknown key '{key}'", suggest(str(key), types))
        elif types[key] is str and type(value) in (int, float):
            data[key] = str(value)
        elif types[key] is float and type(value) is int:
            data[key] = float(value)
        elif types[key] is int and type(value) is float and value.is_integer():  # as pandas writes them
            data[key] = int(value)
        elif value is not None:
            _fail(where, f"'{key}' must be {_TYPE_NAMES[types[key]]}")
    if required not in data:
        _fail(where, f"'{required}' is missing")
    return data


def _choice(value: Any, choices: Any, name: str, where: str) -> Any:
    if not isinstance(value, str) or value not in choices:
        _fail(
            where,
            f"'{name}' is missing" if value is None else f"unknown {name} '{value}'",
            suggest(str(value), choices),
        )
    return value


def _fail(where: str, cause: str, remedy: str = "") -> NoReturn:
    raise InputError(f"{where}: {cause}. {remedy}".rstrip())


FORMAT = Format("written", survey, read)
