"""Turns the journals of dead recorders into traces. Every command that writes starts with it."""

import logging
from collections.abc import Mapping

from recorder.ingest import ingest
from recorder.journal import abandoned
from recorder.opencode.recording import Recording
from recorder.redaction import Redactor
from recorder.traffic.recording import BEGAN, TrafficRecording
from tracestore.folder import StoreFolder
from tracestore.opening import open_snapshot
from tracestore.project import ToolSettings

log = logging.getLogger(__name__)


def prepare_to_record(folder: StoreFolder, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    folder.create()
    folder.check_writable()
    with open_snapshot(folder):  # a damaged store must show before the agent works, and money is spent
        pass
    recover(folder, redactor, tools)


def recover(folder: StoreFolder, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> None:
    with folder.explaining("recover a recording in"):
        for path, records in abandoned(folder.home):
            recording = TrafficRecording() if records and records[0]["type"] == BEGAN else Recording()
            for record in records:
                recording.add(record)
            # An attached session has no run, and may have gone on since it was last stored.
            if (trace := recording.trace()) and not (trace.run_id and _is_stored(folder, trace.trace_id)):
                tally = ingest(folder, [trace], redactor, tools)
                if tally.added or tally.updated:
                    log.warning("Recovered %s from a recording that was cut off.", trace.trace_id)
            path.unlink()


def _is_stored(folder: StoreFolder, trace_id: str) -> bool:
    """The recorder may have died between storing its trace and removing its journal."""
    with open_snapshot(folder, missing_ok=True) as snapshot:
        return bool(snapshot.rows("SELECT 1 FROM internal.selected WHERE trace_id = ? AND recorded", trace_id))
