"""One-line captions for an event or a trace, on a terminal or a page. All of it is plain text."""

import json
from typing import Any

from tracecli.output import costs
from tracecli.output.terminal import count
from tracestore.cases.notes import HEADINGS

_TELLING_ARGUMENTS = ("command", "pattern", "url", "path", "filePath", "name", "query")
_APPENDICES = {"file": "Files", "exchange": "Cassette"}


def totals(trace: dict[str, Any]) -> list[str]:
    """The phrases that sum up a trace, such as `3 prompts`. `trace` is a row of the view `traces`."""
    parts = [
        count(trace["prompts"], "prompt"),
        count(trace["tool_calls"], "tool call"),
        trace["subagents"] and count(trace["subagents"], "subagent"),
        trace["input_tokens"] and f"{trace['input_tokens']:,} tokens in, {trace['output_tokens'] or 0:,} out",
        costs.phrase(trace["cost"], trace["cost_estimated"], trace["unpriced_models"]),
        trace["exchanges"] and f"a cassette of {count(trace['exchanges'], 'exchange')}",
        trace["redactions"] and f"{count(trace['redactions'], 'secret')} redacted",
    ]
    return list(filter(None, parts))


def section(event: dict[str, Any]) -> str:
    """The title of the section that an event is shown in, such as `Turn 2`."""
    if event["kind"] == "other" and (event["text"] or "").startswith(HEADINGS):
        return "Case"
    return _APPENDICES.get(event["kind"]) or (f"Turn {event['turn']}" if event["turn"] else "Start")


def label_and_text(event: dict[str, Any]) -> tuple[str, str]:
    text = event["text"] or ""
    paths = ", ".join(effect["path"] for effect in event["files"] or () if effect["via"] != "auto")
    match event["kind"]:
        case "message" | "command":
            label = event["author"] if event["kind"] == "message" else "command"
            return label, f"{text}\n[attached: {paths}]" if paths else text
        case "tool_call":
            return event["tool"], text or _subject(event, paths)
        case "permission":
            return "permission", f"{event['tool']} {text or _subject(event, paths)}".strip()
        case "interruption":
            return "stopped", "the person interrupted the agent"
        case "rewind":
            start = event["call_seq"]
            deed = "went back" if start is None else f"took back everything from #{start} on"
            return "rewind", f"the person {deed}"
        case "model_call":
            counted = event["input_tokens"] is not None
            tokens = f"{event['input_tokens']} tokens in, {event['output_tokens'] or 0} out" if counted else None
            return "model", ": ".join(filter(None, (event["model"], tokens)))
        case "file":
            return json.loads(event["extra"])["what"], paths
    return event["kind"], text


def outcome(event: dict[str, Any]) -> str | None:
    """An event's outcome in a few words: the answer that it got, or how it went wrong."""
    if event["reply"]:
        return str(event["reply"])
    if event["kind"] == "error" or event["status"] not in ("error", "denied", "unfinished"):
        return None
    return f"exit {event['exit_code']}" if event["exit_code"] else str(event["status"])


def _subject(call: dict[str, Any], paths: str) -> str:
    args = json.loads(call["args"] or "{}")
    told = [call["subagent"], args.get("description") or args.get("message")]
    if call["tool"] == "task" and any(told):
        return ": ".join(map(str, filter(None, told)))
    if call["tool"] == "todowrite" and (tasks := _tasks(args)):
        doing = [_task_text(task) for task in tasks if task.get("status") == "in_progress"]
        done = f"{sum(task.get('status') == 'completed' for task in tasks)} of {len(tasks)} done"
        return "; now: ".join(filter(None, [done, *doing[:1]]))
    if paths and call["tool"] != "bash":
        return paths
    return str(next((args[name] for name in _TELLING_ARGUMENTS if name in args), call["args"] if args else ""))


def _tasks(args: dict[str, Any]) -> list[dict[str, Any]]:
    listed = args.get("todos") or args.get("plan")
    return [task for task in listed if isinstance(task, dict)] if isinstance(listed, list) else []


def _task_text(task: dict[str, Any]) -> str:
    return str(task.get("content") or task.get("step") or "")
