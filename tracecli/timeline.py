"""One trace as text: turn by turn, subagents nested, each violation under its event."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from replay import Violation
from replay.browsing import Timeline
from tracecli import terminal
from tracecli.reports.wording import describe, unknown_lines, verdict_label
from tracecli.terminal import count, paint, safe, shorten

_MOST_LINES = 4
_LABEL_WIDTH = 11
_TELLING_ARGUMENTS = ("command", "pattern", "url", "path", "filePath", "name", "query")
_APPENDICES = {"file": "Files", "exchange": "Cassette"}
_STATUS_STYLES = {"error": "red", "denied": "red", "unfinished": "yellow"}


def lines(timeline: Timeline, *, full: bool) -> Iterator[str]:
    yield from _heading(timeline)
    at: dict[int | None, list[Violation]] = defaultdict(list)
    for violation in timeline.result.violations:
        at[violation.seq].append(violation)

    section, copies = None, 0
    for event in timeline.events:
        violations = at.pop(event["seq"], [])
        if not (full or violations) and _is_minor(event):
            copies += event["copied"]
            continue
        title = _APPENDICES.get(event["kind"]) or (f"Turn {event['turn']}" if event["turn"] else "Start")
        if title != section:
            yield from ("", paint(section := title, "bold"))
        if copies:
            yield paint(
                f"{' ' * 7}{'│ ' * event['depth']}… {count(copies, 'event')} copied from another session", "dim"
            )
        copies = 0
        yield from _event_lines(event, violations, full)

    result = timeline.result
    yield from ("", f"{verdict_label(result)}  {safe(result.reason or '')}".rstrip())
    yield from (f"  {describe(violation)}" for rest in at.values() for violation in rest)
    yield from (f"  {line}" for line in unknown_lines(result))


def _is_minor(event: dict[str, Any]) -> bool:
    is_note = event["kind"] == "other" and event["text"] not in ("compaction", "observation", "result without a call")
    return is_note or event["copied"] or event["kind"] in ("model_call", "exchange")


def _heading(timeline: Timeline) -> Iterator[str]:
    trace, figures = timeline.trace, timeline.result.figures
    started, ended = trace["started_at"], trace["ended_at"]
    facts = [
        trace["agent"],
        trace["model"],
        started and f"{started.astimezone():%Y-%m-%d %H:%M}",
        started and ended and f"{(ended - started).total_seconds():,.1f} s",
        trace["outcome"] + (f" ({trace['outcome_reason']})" if trace["outcome_reason"] else ""),
    ]
    totals = [
        count(trace["prompts"], "prompt"),
        count(trace["tool_calls"], "tool call"),
        trace["subagents"] and count(trace["subagents"], "subagent"),
        trace["input_tokens"] and f"{trace['input_tokens']:,} tokens in, {trace['output_tokens']:,} out",
        trace["cost"] and f"${trace['cost']:.4f}",
        trace["exchanges"] and f"a cassette of {count(trace['exchanges'], 'exchange')}",
        trace["replay_of"] and f"a replay of {trace['replay_of']}",
        trace["redactions"] and f"{count(trace['redactions'], 'secret')} redacted",
        f"approved by {', '.join(figures.approved_by)}" if figures and figures.approved_by else None,
    ]
    yield f"{paint(safe(trace['trace_id']), 'bold')}  {safe(trace['case_path'] or trace['title'] or '')}".rstrip()
    yield from (paint(safe(" · ".join(filter(None, parts))), "dim") for parts in (facts, totals))


def _event_lines(event: dict[str, Any], violations: list[Violation], full: bool) -> Iterator[str]:
    rail = paint("│ " * event["depth"], "dim") if event["depth"] else ""
    label, text = _label_and_text(event)
    label = f"{safe(label):<{_LABEL_WIDTH - 1}} "
    margin = " " * 7 + rail + " " * _LABEL_WIDTH
    room = max(30, (terminal.width() or 160) - 7 - 2 * event["depth"] - len(label))

    def laid_out(text: str, most: int) -> list[str]:
        found = [safe(line.expandtabs(4)) for line in text.strip().replace("\r\n", "\n").split("\n")]
        if full:
            return found
        found = [shorten(line, room) for line in found if line.strip()] or [""]
        return found if len(found) <= most + 1 else [*found[:most], f"… {len(found) - most:,} more lines"]

    first, *rest = laid_out(text, _MOST_LINES)
    number = paint(f"{'#' + str(event['seq']):>5}", "dim")
    style = "bold" if event["author"] == "human" else "cyan" if event["kind"] == "tool_call" else "dim"
    yield f"{number}  {rail}{paint(label, style)}{first}{_outcome(event)}".rstrip()
    yield from ((margin + line).rstrip() for line in rest)
    if full and event["args"]:
        yield margin + paint(safe(event["args"]), "dim")
    if event["output"] and (full or event["kind"] == "other" or event["status"] in ("error", "denied")):
        yield from (margin + paint(line, "dim") for line in laid_out(event["output"], 2))
    yield from (f"{' ' * 7}{rail}^ {describe(violation)}" for violation in violations)


def _label_and_text(event: dict[str, Any]) -> tuple[str, str]:
    text = event["text"] or ""
    paths = ", ".join(effect["path"] for effect in event["files"] or () if effect["via"] != "auto")
    match event["kind"]:
        case "message":
            return event["author"], f"{text}\n[attached: {paths}]" if paths else text
        case "tool_call":
            return event["tool"], text or _subject(event, paths)
        case "permission":
            return "permission", f"{event['tool']} {text}".strip()
        case "model_call":
            return "model", f"{event['model']}: {event['input_tokens']} tokens in, {event['output_tokens']} out"
        case "file":
            return json.loads(event["extra"])["what"], paths
    return event["kind"], text


def _subject(call: dict[str, Any], paths: str) -> str:
    args = json.loads(call["args"] or "{}")
    if call["tool"] == "task" and (told := [call["subagent"], args.get("description") or args.get("message")]) != [
        None,
        None,
    ]:
        return ": ".join(map(str, filter(None, told)))
    if paths and call["tool"] != "bash":
        return paths
    return str(next((args[name] for name in _TELLING_ARGUMENTS if name in args), call["args"] if args else ""))


def _outcome(event: dict[str, Any]) -> str:
    marks = paint("  (copied)", "dim") if event["copied"] else ""
    style = _STATUS_STYLES.get(event["status"], "green")
    if event["reply"]:
        return marks + paint(f"  → {safe(event['reply'])}", style)
    if event["kind"] == "error" or event["status"] not in _STATUS_STYLES:
        return marks
    return marks + paint(f"  → exit {event['exit_code']}" if event["exit_code"] else f"  → {event['status']}", style)
