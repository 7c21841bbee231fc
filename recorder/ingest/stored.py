"""The redaction of traces that are stored already, by today's patterns."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from recorder.ingest.redaction import Redactor
from recorder.normalize.tool_calls import describe_calls
from tracestore.backends.base import Backend
from tracestore.config.project import Settings, ToolSettings
from tracestore.model.events import Trace
from tracestore.query.parts import kept_by_file
from tracestore.query.snapshot import open_snapshot, restarting
from tracestore.write.editing import Edit, edited
from tracestore.write.parquet import stored_rows


def redaction(settings: Settings) -> Edit:
    """The edit that redacts traces by the settings and this process's environment."""
    return partial(redact_stored, Redactor(settings.redact, os.environ), settings.tools)


def text_redaction(settings: Settings) -> Callable[[Any], Any]:
    """The same for a text or a JSON value."""
    return Redactor(settings.redact, os.environ).redact


def redact_stored(redactor: Redactor, tools: Mapping[str, ToolSettings], traces: list[Trace]) -> None:
    """Redact traces whose calls are described already. A call's parsed commands repeat its arguments."""
    before = [[event.args for event in trace.events] for trace in traces]
    redactor.redact_traces(traces)
    for trace, arguments in zip(traces, before, strict=True):
        changed = [event for event, args in zip(trace.events, arguments, strict=True) if event.args != args]
        describe_calls(replace(trace, events=changed), tools)


@restarting
def find_secrets(backend: Backend, redact: Edit, progress: Callable[[int, int], None]) -> dict[str, int]:
    """The traces that `redact` would change in any of their copies, each with how many more secrets it would hide.

    `progress` is told the bytes that are done, and how many there are.
    """
    found: dict[str, int] = {}
    with open_snapshot(backend) as snapshot, backend.explaining("read"):
        kept = kept_by_file(backend, snapshot)
        sizes = [file.stat().st_size for file in kept]
        for done, (file, trace_ids) in zip(accumulate(sizes, initial=0), kept.items(), strict=False):
            progress(done, sum(sizes))
            with stored_rows({file: trace_ids}) as (tables, _):
                for trace_id, _, before, after in edited(tables, redact):
                    if after != before:
                        found[trace_id] = max(after.redactions - before.redactions, found.get(trace_id, 1))
    return found
