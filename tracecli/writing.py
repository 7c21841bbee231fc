"""The commands that tidy a store."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tracecli import options, tables, terminal
from tracecli.reading import brief_table
from tracecli.terminal import count
from tracestore import Store
from tracestore.errors import InputError

if TYPE_CHECKING:
    from tracestore.folder import StoreFolder


@options.selecting
def delete(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be deleted, and stop.")] = False,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Remove traces for good: by id, by age (--until 30d), or by any other selection."""
    from tracestore import compaction, deleting
    from tracestore.selection import Selection
    from tracestore.store import folder_of

    selection, target = Selection(ids or (), **selectors), Store(store)
    if selection == Selection() or "" in (*selection.ids, *selectors.values()):
        raise InputError("Nothing says which traces to delete.", "Give their ids, or an age such as --until 30d.")
    folder = folder_of(target)
    if not dry_run:
        _recover(folder)  # a journal holds a trace's text too
        compaction.drop_doubles(folder)  # a deletion that was cut off has left bytes that no selection finds
    traces, undated = deleting.preview(target, selection)
    doomed = f"{count(len(traces), 'trace')} from {target.path}"
    (terminal.note_lines if style == "json" else terminal.emit)(brief_table("table", traces))
    if undated:
        terminal.note(f"Left out {count(undated, 'undated trace')}.")
    if not (dry_run or yes):
        if not sys.stdin.isatty():
            raise InputError(f"This would delete {doomed}, and there is no terminal to ask at.", "Pass --yes.")
        terminal.note(f"Delete {doomed}? This cannot be undone. [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was deleted.")
    trace_ids = [trace["trace_id"] for trace in traces]
    if not dry_run:
        deleting.delete(folder, trace_ids)
    if style == "json":
        terminal.emit([tables.to_json({"deleted": not dry_run, "traces": trace_ids}, indent=2)])
    else:
        terminal.emit([terminal.safe(f"{'Would delete' if dry_run else 'Deleted'} {doomed}.")])


def compact(store: options.StorePath = None, style: options.ReportFormat = "text") -> None:
    """Pack small files together, and drop replaced, doubled or deleted copies of traces."""
    from tracestore import compaction
    from tracestore.store import folder_of

    folder = folder_of(Store(store))
    _recover(folder)
    done = compaction.compact(folder)
    text = f"{count(done.files_before, 'file')} before, {done.files_after:,} now; "
    text += f"dropped {count(done.copies_dropped, 'doubled trace')}."
    terminal.emit([tables.to_json(done._asdict(), indent=2) if style == "json" else text])


def _recover(folder: "StoreFolder") -> None:
    from recorder.recovery import recover
    from recorder.redaction import Redactor
    from tracestore.project import Project

    settings = Project.find().settings
    recover(folder, Redactor(settings.redact, os.environ), settings.tools)
