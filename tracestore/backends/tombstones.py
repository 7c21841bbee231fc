"""Tombstones: the files that list deleted traces, so that neither a merge nor an import brings them back."""

import json
from collections.abc import Mapping, Sequence

from tracestore.backends import integrity
from tracestore.backends.base import Backend, commit_file
from tracestore.backends.files import StoreFile
from tracestore.backends.remote import local_copies
from tracestore.errors import StoreError
from tracestore.model.schema import FORMAT_KEY, FORMAT_VERSION

TOMBSTONE_SUFFIX = ".deleted"


def read_tombstones(backend: Backend, listing: Sequence[StoreFile]) -> dict[str, int]:
    """Each deleted trace's id, with the edition up to which it is deleted."""
    tombstones = [file for file in listing if file.name.endswith(TOMBSTONE_SUFFIX)]
    with backend.explaining("read"), local_copies(tombstones) as files:
        return _editions(files)


def _editions(tombstones: Sequence[StoreFile]) -> dict[str, int]:
    deleted: dict[str, int] = {}
    for file in tombstones:
        try:
            with file.open("rb") as stream:
                tombstone = json.load(stream)
            integrity.raise_if_damaged([integrity.check_version(file, str(tombstone[FORMAT_KEY]).encode())])
            for trace_id, edition in tombstone["editions"].items():
                deleted[trace_id] = max(int(edition), deleted.get(trace_id, 0))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            remedy = "Restore it from git or a backup, or move it out of the store."
            raise StoreError(f"{file} should list deleted traces, but is damaged.", remedy) from error
    return deleted


def write_tombstone(backend: Backend, editions: Mapping[str, int]) -> None:
    """Commit a tombstone that deletes each trace up to the given edition.

    The caller holds a lock, or a compaction would take the unfinished file for a dead writer's.
    """
    text = json.dumps({FORMAT_KEY: FORMAT_VERSION, "editions": editions}, indent=1) + "\n"
    with backend.explaining("write to"):
        commit_file(backend, TOMBSTONE_SUFFIX, lambda sink, _: sink.write(text.encode()))
