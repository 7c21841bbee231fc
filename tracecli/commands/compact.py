"""The `trace compact` command."""

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count
from tracestore import Store


def compact(store: options.StorePath = None, style: options.ReportFormat = "text") -> None:
    """Pack small files together, renew those of earlier versions, and drop replaced or deleted copies of traces."""
    from recorder.run.recovery import recover_with_settings
    from tracestore.backends.base import backend_at
    from tracestore.write import compaction

    backend = backend_at(Store(store).path)
    recover_with_settings(backend)
    done = compaction.compact(backend)
    text = f"{count(done.files_before, 'file')} before, {done.files_after:,} now; "
    text += f"dropped {count(done.copies_dropped, 'doubled trace')}."
    terminal.emit([tables.to_json(done._asdict(), indent=2) if style == "json" else text])
