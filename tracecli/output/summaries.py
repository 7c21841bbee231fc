"""Summaries of stored traces and runs that several commands print."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tracecli.output import tables, terminal
from tracecli.output.terminal import count
from tracestore import Store

if TYPE_CHECKING:
    from recorder.run.runner import Recorded, Run
    from tracestore.backends.base import Backend
    from tracestore.write.writer import WriteCounts


def describe_counts(written: "WriteCounts", remedy: str = " (see --replace)") -> str:
    counts = {
        "new": written.added,
        "updated": written.updated,
        "unchanged": written.unchanged,
        f"already stored in a fuller form{remedy}": written.outranked,
        f"deleted earlier{remedy}": written.deleted,
    }
    return f"{count(written.traces, 'trace')}: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n)}"


def note_privacy(backend: "Backend", *, private: bool, own: bool) -> None:
    """Say whether git takes a person's `own` sessions, or those that are `private`, if it tracks their store."""
    from tracestore.backends.privacy import is_tracked

    if private and is_tracked(backend.path):
        terminal.note(f"Your sessions are in {backend.private_folder}, which git ignores; `trace share ID` shares one.")
    elif own and is_tracked(backend.path):
        terminal.note("git tracks this store, so read your sessions before you commit them.")


def brief_table(style: str, traces: list[dict[str, Any]]) -> Iterator[str]:
    """A table with a line for each trace. `traces` are rows of that view, each with its `name`."""
    columns = ["trace", "started", "agent", "outcome", "prompts", "calls", "case or title"]
    rows = (
        [
            trace["trace_id"],
            trace["started_at"] and f"{trace['started_at'].astimezone():%Y-%m-%d %H:%M}",
            *(trace[column] for column in ("agent", "outcome", "prompts", "tool_calls")),
            f"{'replay: ' * bool(trace['replay_of'])}{trace['case_path'] or trace['name'] or ''}" or None,
        ]
        for trace in traces
    )
    return tables.render(style, columns, rows)


def note_timelines(traces: list["Recorded"], store: Store) -> None:
    from replay.traces.browsing import read_timeline
    from tracecli.output import timeline

    for trace in traces:
        terminal.note_lines(timeline.lines(read_timeline(store, trace.trace_id, None), full=True))


def explain_gaps(run: "Run", broken: int, *, resumable: bool) -> None:
    """Say which cases a run left out, and why. It follows the report, whose total is thus not taken for the whole."""
    for reason, number in run.left_out.items():
        terminal.note(f"Skipped {count(number, 'case')}: {reason}.{' --resume runs only what is missing.' * resumable}")
    if broken:
        terminal.note(f"Some cases did not run, for the {count(broken, 'error')} at the top.")
    for error in run.errors:
        terminal.complain(error)
