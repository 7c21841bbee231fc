"""Recovery, which makes traces of the journals of dead recorders. Every command that writes starts with it."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from recorder.drivers.recording import Recording
from recorder.drivers.registry import DRIVERS, OF_UNMARKED_JOURNALS
from recorder.ingest.journal import abandoned
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.proxy.recording import BEGAN, TrafficRecording
from tracestore.backends.base import Backend, is_private
from tracestore.config.project import Project, ToolSettings
from tracestore.errors import StoreError
from tracestore.model.events import Json, Trace
from tracestore.query.snapshot import open_snapshot

log = logging.getLogger(__name__)


def prepare_to_record(backend: Backend, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    """Create and check the store, and recover its journals. It comes before any agent is started."""
    backend.create()
    backend.check_writable()
    with open_snapshot(backend):  # a damaged store must show before the agent works, and money is spent
        pass
    recover(backend, redactor, tools)


def recover(backend: Backend, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    """Store the trace of each abandoned journal, and remove the journal."""
    with backend.explaining("recover a recording in"):
        for path, records in abandoned(backend.home):
            # An attached session has no run, and may have gone on since it was last stored.
            if (trace := _trace_of(path, records)) and not (trace.run_id and _is_stored(backend, trace.trace_id)):
                counts = ingest(backend.part(private=is_private(backend, path)), [trace], redactor, tools)
                if counts.added or counts.updated:
                    log.warning("Recovered %s from a recording that was cut off.", trace.trace_id)
            path.unlink()


def recover_with_settings(backend: Backend) -> None:
    """Recover with the redaction and the tool names of the current project."""
    settings = Project.find().settings
    recover(backend, Redactor(settings.redact, os.environ), settings.tools)


def _trace_of(path: Path, records: list[Json]) -> Trace | None:
    if not records:
        return None
    recording: TrafficRecording | Recording
    if records[0]["type"] == BEGAN:
        recording = TrafficRecording()
    elif (name := records[0].get("driver", OF_UNMARKED_JOURNALS)) in DRIVERS:
        recording = Recording(DRIVERS[name]().new_log())
    else:
        raise StoreError(f"The journal {path} is of the unknown driver '{name}'.", "Upgrade tracestore.")
    for record in records:
        recording.add(record)
    return recording.trace()


def _is_stored(backend: Backend, trace_id: str) -> bool:
    """Return whether the recorder died between storing its trace and removing its journal."""
    with open_snapshot(backend, missing_ok=True) as snapshot:
        return bool(snapshot.rows("SELECT 1 FROM store.selected WHERE trace_id = ? AND recorded", trace_id))
