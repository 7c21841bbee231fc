"""The `trace delete` command."""

import sys
from collections.abc import Collection
from typing import Annotated

from typer import Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.summaries import brief_table
from tracecli.output.terminal import count
from tracestore import Store
from tracestore.errors import InputError

_MOST_NAMED = 10


@options.selecting
def delete(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    yes: options.Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be deleted, and stop.")] = False,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Remove traces for good: by id, by age (--until 30d), or by any other selection."""
    from recorder.run.recovery import recover_with_settings
    from tracestore.backends.base import backend_at
    from tracestore.backends.cache import clearing_cache
    from tracestore.query.selection import Selection
    from tracestore.write.compaction import drop_duplicates
    from tracestore.write.delete import delete_traces, preview

    selection, target = Selection(ids or (), **selectors), Store(store)
    if selection == Selection() or "" in selection.ids:
        raise InputError("Nothing says which traces to delete.", "Give their ids, or an age such as --until 30d.")
    backend = backend_at(target.path)
    if not dry_run:
        recover_with_settings(backend)  # a journal holds a trace's text too
        drop_duplicates(backend)  # a deletion that was cut off has left bytes that no selection finds
    traces, undated, resumed, copies, replays = preview(target.path, selection)
    doomed = f"{count(len(traces), 'trace')} from {target.path}"
    (terminal.note_lines if style == "json" else terminal.emit)(brief_table("table", traces))
    if undated:
        terminal.note(f"Left out {count(undated, 'undated trace')}.")
    if resumed:
        terminal.note(f"Left out {count(resumed, 'trace')} that went on after that time.")
    if copies:
        terminal.note(f"Their history is also erased from {count(len(copies), 'fork')}: {_some(copies)}.")
    if replays:
        terminal.warn(f"Saved replays repeat them, and stay unless you delete them too: {_some(replays)}.")
    if traces and not (dry_run or yes):
        if not sys.stdin.isatty():
            raise InputError(f"This would delete {doomed}, and there is no terminal to ask at.", "Pass --yes.")
        terminal.confirm(f"Delete {doomed}?", "Nothing was deleted.")
    trace_ids = [trace["trace_id"] for trace in traces]
    if not dry_run:
        with clearing_cache():
            delete_traces(backend, trace_ids, copies)
    if style == "json":
        terminal.emit([tables.to_json({"deleted": not dry_run, "traces": trace_ids, "forks": list(copies)}, indent=2)])
    else:
        terminal.emit([terminal.safe(f"{'Would delete' if dry_run else 'Deleted'} {doomed}.")])


def _some(trace_ids: Collection[str]) -> str:
    return ", ".join(list(trace_ids)[:_MOST_NAMED]) + ", …" * (len(trace_ids) > _MOST_NAMED)
