"""One trace as text: turn by turn, subagents nested, each violation under its event."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from replay import Violation
from replay.traces.browsing import Timeline, is_minor
from tracecli.output import captions, terminal
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.output.wording import describe, unknown_lines, verdict_label

_MOST_LINES = 4
_LABEL_WIDTH = 11
_STATUS_STYLES = {"error": "red", "denied": "red", "unfinished": "yellow"}


def lines(timeline: Timeline, *, full: bool) -> Iterator[str]:
    yield from _heading(timeline)
    at: dict[int | None, list[Violation]] = defaultdict(list)
    for violation in timeline.result.violations:
        at[violation.seq].append(violation)

    section, copies = None, 0
    for event in timeline.events:
        violations = at.pop(event["seq"], [])
        if not (full or violations) and is_minor(event):
            copies += event["copied"]
            continue
        title = captions.section(event)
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
        *captions.totals(trace),
        trace["replay_of"] and f"a replay of {trace['replay_of']}",
        f"approved by {', '.join(figures.approved_by)}" if figures and figures.approved_by else None,
    ]
    yield f"{paint(safe(trace['trace_id']), 'bold')}  {safe(trace['case_path'] or trace['title'] or '')}".rstrip()
    yield from (paint(safe(" · ".join(filter(None, parts))), "dim") for parts in (facts, totals))


def _event_lines(event: dict[str, Any], violations: list[Violation], full: bool) -> Iterator[str]:
    rail = paint("│ " * event["depth"], "dim") if event["depth"] else ""
    label, text = captions.label_and_text(event)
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
    is_persons = event["author"] == "human" or event["kind"] in ("interruption", "rewind")
    style = "bold" if is_persons else "cyan" if event["kind"] == "tool_call" else "dim"
    yield f"{number}  {rail}{paint(label, style)}{first}{_outcome(event)}".rstrip()
    yield from ((margin + line).rstrip() for line in rest)
    if full and event["args"]:
        yield margin + paint(safe(event["args"]), "dim")
    if event["output"] and (full or event["kind"] == "other" or event["status"] in ("error", "denied")):
        yield from (margin + paint(line, "dim") for line in laid_out(event["output"], 2))
    yield from (f"{' ' * 7}{rail}^ {describe(violation)}" for violation in violations)


def _outcome(event: dict[str, Any]) -> str:
    marks = paint("  (copied)", "dim") if event["copied"] else ""
    outcome = captions.outcome(event)
    return marks + (paint(f"  → {safe(outcome)}", _STATUS_STYLES.get(event["status"], "green")) if outcome else "")
