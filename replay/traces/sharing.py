"""The sharing of private traces: their move, with their labels, to where git takes them."""

from collections.abc import Collection

from evaluators.rulebook.labels import LabelFiles
from recorder.ingest.stored import redaction
from tracestore import Store
from tracestore.backends.base import backend_at, is_private
from tracestore.config.project import Project
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import open_snapshot
from tracestore.write.compaction import drop_duplicates
from tracestore.write.editing import with_edits
from tracestore.write.parquet import repack


def share_selected(store: Store, selection: Selection) -> list[str]:
    with read_selected(store.path, selection, Project.find()) as selected:
        trace_ids = selected.snapshot.trace_ids()
    return share(store, trace_ids)


def share(store: Store, trace_ids: Collection[str]) -> list[str]:
    """Share those of the traces that are private, redacted by today's patterns, and return their ids."""
    backend, project, wanted = backend_at(store.path), Project.find(), set(trace_ids)
    if not (wanted and backend.private_folder and backend.private_folder.is_dir()):
        return []
    redact = redaction(project.settings)
    with open_snapshot(backend) as snapshot, backend.explaining("write to"):
        private = ((file, ids) for file, ids in snapshot.selected_by_file().items() if is_private(backend, file))
        moving = {file: chosen for file, ids in private if (chosen := sorted(wanted.intersection(ids)))}
        repack(backend, moving, lambda tables: with_edits(tables, wanted, redact))
    LabelFiles(project, store.path).share(wanted)
    if moving:
        drop_duplicates(backend, certain=True)
    return sorted(trace_id for ids in moving.values() for trace_id in ids)
