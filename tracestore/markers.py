"""The files that say which traces were deleted, so that neither a merge nor an import brings them back."""

import json
import secrets
from collections.abc import Mapping, Sequence

from tracestore import damage
from tracestore.errors import StoreError
from tracestore.folder import StoreFile, StoreFolder, at_hand
from tracestore.schema import FORMAT_KEY, FORMAT_VERSION

MARKER_SUFFIX = ".deleted"


def read_markers(folder: StoreFolder, listing: Sequence[StoreFile]) -> dict[str, int]:
    """Each deleted trace's id, with the edition up to which it is deleted."""
    markers = [file for file in listing if file.name.endswith(MARKER_SUFFIX)]
    with folder.explaining("read"), at_hand(markers) as files:
        return _editions(files)


def _editions(markers: Sequence[StoreFile]) -> dict[str, int]:
    deleted: dict[str, int] = {}
    for file in markers:
        try:
            with file.open("rb") as stream:
                marker = json.load(stream)
            damage.refuse([damage.check_version(file, str(marker[FORMAT_KEY]).encode())])
            for trace_id, edition in marker["editions"].items():
                deleted[trace_id] = max(int(edition), deleted.get(trace_id, 0))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            remedy = "Restore it from git or a backup, or move it out of the store."
            raise StoreError(f"{file} should list deleted traces, but is damaged.", remedy) from error
    return deleted


def write_marker(folder: StoreFolder, editions: Mapping[str, int]) -> None:
    """Needs a lock, or a compaction would take the unfinished file for a dead writer's."""
    file_id = secrets.token_hex(6)
    with folder.explaining("write to"):
        try:
            with folder.begin(file_id) as sink:
                sink.write(json.dumps({FORMAT_KEY: FORMAT_VERSION, "editions": editions}, indent=1).encode() + b"\n")
            folder.commit(file_id, MARKER_SUFFIX)
        finally:
            folder.discard(file_id)
