"""The commands that write to a store, and run no agent."""

import os

from tracecli import options, tables, terminal
from tracecli.terminal import count
from tracestore import Store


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
