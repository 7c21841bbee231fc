"""Opens a snapshot of a store, and keeps it valid while it is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

from tracestore.folder import Folder
from tracestore.markers import read_markers
from tracestore.snapshot import Snapshot


def snapshot_of(folder: Folder) -> Snapshot:
    """The caller holds a lock."""
    return Snapshot(folder.files(), read_markers(folder))


@contextmanager
def open_snapshot(folder: Folder, *, missing_ok: bool = False) -> Iterator[Snapshot]:
    missing = missing_ok and not folder.path.exists()
    with (
        nullcontext() if missing else folder.shared(),
        closing(Snapshot([]) if missing else snapshot_of(folder)) as snapshot,
    ):
        yield snapshot
