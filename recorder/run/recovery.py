"""Turns the journals of dead recorders into traces. Every command that writes starts with it."""

import logging
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from recorder.drivers.opencode.recording import Recording
from recorder.ingest.journal import abandoned
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.proxy.recording import BEGAN, TrafficRecording
from tracestore.backends.base import Backend
from tracestore.config.project import Project, ToolSettings
from tracestore.query.snapshot import open_snapshot

if TYPE_CHECKING:
    from tracestore.backends.base import Backend


log = logging.getLogger(__name__)


def prepare_to_record(backend: Backend, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    backend.create()
    backend.check_writable()
    with open_snapshot(backend):  # a damaged store must show before the agent works, and money is spent
        pass
    recover(backend, redactor, tools)


def recover(backend: Backend, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    with backend.explaining("recover a recording in"):
        for path, records in abandoned(backend.home):
            recording = TrafficRecording() if records and records[0]["type"] == BEGAN else Recording()
            for record in records:
                recording.add(record)
            # An attached session has no run, and may have gone on since it was last stored.
            if (trace := recording.trace()) and not (trace.run_id and _is_stored(backend, trace.trace_id)):
                tally = ingest(backend, [trace], redactor, tools)
                if tally.added or tally.updated:
                    log.warning("Recovered %s from a recording that was cut off.", trace.trace_id)
            path.unlink()


def _is_stored(backend: Backend, trace_id: str) -> bool:
    """The recorder may have died between storing its trace and removing its journal."""
    with open_snapshot(backend, missing_ok=True) as snapshot:
        return bool(snapshot.rows("SELECT 1 FROM store.selected WHERE trace_id = ? AND recorded", trace_id))


def recover_with_settings(backend: Backend) -> None:
    settings = Project.find().settings
    recover(backend, Redactor(settings.redact, os.environ), settings.tools)
