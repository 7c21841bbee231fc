"""The `trace redact` command."""

import sys
from typing import Annotated

from typer import Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, safe
from tracestore import Store

_MOST_LISTED = 25


def redact(
    yes: options.Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List the traces that would change, and stop.")] = False,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Hide in every stored trace and cassette what today's patterns and environment show to be secret."""
    from recorder.ingest.stored import find_secrets, redaction, text_redaction
    from recorder.run.recovery import recover_with_settings
    from tracestore.backends.base import backend_at
    from tracestore.backends.cache import clearing_cache
    from tracestore.backends.privacy import is_tracked
    from tracestore.config.project import Project
    from tracestore.write.compaction import purge

    backend, settings = backend_at(Store(store).path), Project.find().settings
    edit = redaction(settings)
    if not dry_run:
        recover_with_settings(backend)  # a journal holds a trace's text too
    with terminal.progress_bar("Looking") as progress:
        found = dict(sorted(find_secrets(backend, edit, progress).items(), key=lambda item: (-item[1], item[0])))
    amount = f"{count(sum(found.values()), 'secret')} in {count(len(found), 'trace')}"
    if found and style == "text":
        terminal.emit(tables.table(["trace", "secrets"], list(found.items())[: None if dry_run else _MOST_LISTED]))
    if not dry_run:
        if found and not yes and sys.stdin.isatty():
            terminal.confirm(f"Redact {amount}?", "Nothing was redacted.")
        with clearing_cache():  # also with none found, since a replaced copy or an answer may hold one
            purge(backend, found, edit, text_redaction(settings))
    if style == "json":
        terminal.emit([tables.to_json({"redacted": not dry_run, "traces": found}, indent=2)])
    else:
        done = f"{'Would redact' if dry_run else 'Redacted'} {amount}" if found else "Nothing more to redact"
        terminal.emit([safe(f"{done}. Store: {backend.path}")])
    if found and not dry_run and is_tracked(backend.path):
        terminal.note("git's history keeps what was committed, so replace any secret that was.")
