"""The commands that write to a store, and run no agent."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tracecli import options, tables, terminal
from tracecli.terminal import count, safe
from tracestore import Store

_MOST_PROBLEMS = 20


def import_logs(
    paths: Annotated[list[Path], Argument(metavar="PATH", help="Log files, or folders that hold them.")],
    case: Annotated[
        Path | None,
        Option("--case", metavar="FILE", help="Tie the traces to this case (or FILE#ID), which judges them."),
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace stored traces, even with shorter ones.")] = False,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Store OpenCode's database, JSON tree, exports or event streams, or written traces."""
    from dataclasses import asdict

    from recorder import importing
    from tracestore.folder import Folder
    from tracestore.project import Project

    folder = Folder(Store(store).path)
    result = importing.import_logs(paths, folder, Project.find(), case=case, replace=replace)
    tally = result.tally
    for problem in result.problems[:_MOST_PROBLEMS]:
        terminal.complain(problem)
    if len(result.problems) > _MOST_PROBLEMS:
        terminal.note(f"… and {len(result.problems) - _MOST_PROBLEMS:,} more errors; --format json lists them all.")
    if style == "json":
        report = asdict(tally) | {"skipped_files": result.skipped_files, "errors": result.problems}
        terminal.emit([tables.to_json(report, indent=2)])
    elif found := tally.added + tally.updated + tally.unchanged + tally.outranked:
        counts = {"new": tally.added, "updated": tally.updated, "unchanged": tally.unchanged}
        counts["already stored in a fuller form (see --replace)"] = tally.outranked
        line = f"{count(found, 'trace')}: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n)}"
        line += f"; {count(tally.redactions, 'secret')} redacted" if tally.added or tally.updated else ""
        line += f"; {count(result.skipped_files, 'other file')} skipped" if result.skipped_files else ""
        terminal.emit([safe(f"{line}. Store: {folder.path}")])
    raise Exit(2 if result.problems else 0)


def compact(store: options.StorePath = None, style: options.ReportFormat = "text") -> None:
    """Pack small files together, and drop replaced or doubled copies of traces."""
    from recorder.recovery import recover
    from recorder.redaction import Redactor
    from tracestore import compaction
    from tracestore.folder import Folder
    from tracestore.project import Project

    folder = Folder(Store(store).path)
    recover(folder, Redactor(Project.find().settings.redact, os.environ))
    done = compaction.compact(folder)
    text = f"{count(done.files_before, 'file')} before, {done.files_after:,} now; "
    text += f"dropped {count(done.copies_dropped, 'doubled trace')}."
    terminal.emit([tables.to_json(done._asdict(), indent=2) if style == "json" else text])
