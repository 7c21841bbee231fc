"""Recovery, which makes traces of the journals of dead recorders. Every command that writes starts with it."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from recorder.drivers.command.traffic_log import program_record
from recorder.drivers.recording import Recording
from recorder.drivers.registry import DRIVERS, OF_UNMARKED_JOURNALS
from recorder.ingest.journal import abandoned
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import without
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
    records = _migrated(records) if records[0]["type"] == "proxy.began" else records
    if (name := records[0].get("driver", OF_UNMARKED_JOURNALS)) not in DRIVERS:
        raise StoreError(f"The journal {path} is of the unknown driver '{name}'.", "Upgrade tracestore.")
    recording = Recording(DRIVERS[name]().new_log())
    for record in records:
        recording.add(record)
    return recording.trace()


def _migrated(records: list[Json]) -> list[Json]:
    """Return the journal that the first release kept of `trace proxy`, in today's records."""
    facts, types = records[0]["facts"], {"proxy.exchange": "recording.exchange", "proxy.ended": "recording.status"}
    began = {"type": "recording.began", "driver": "command", "session_id": facts["trace_id"], "facts": {}}
    rest = (record | {"type": types[record["type"]], "extra": record.get("extra") or {}} for record in records[1:])
    return [began, program_record("proxy", **without(facts, "trace_id")), *rest]


def _is_stored(backend: Backend, trace_id: str) -> bool:
    """Return whether the recorder died between storing its trace and removing its journal."""
    with open_snapshot(backend, missing_ok=True) as snapshot:
        return bool(snapshot.rows("SELECT 1 FROM store.selected WHERE trace_id = ? AND recorded", trace_id))
