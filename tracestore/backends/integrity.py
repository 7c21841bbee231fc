"""The checks that find damaged store files."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tracestore.backends.files import StoreFile, checksum_in_name, matches_checksum
from tracestore.backends.remote import are_remote, local_copies
from tracestore.errors import StoreError
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.model.schema import FORMAT_KEY, FORMAT_VERSION

_RESTORE = "Restore it from git or a backup, or move it out of the store and import or judge again."


class Damage(NamedTuple):
    """A problem with one store file, and its remedy."""

    file: StoreFile
    problem: str
    remedy: str = _RESTORE

    def __str__(self) -> str:
        return f"{self.file} {self.problem}."


def raise_if_damaged(found: Iterable[Damage | None]) -> None:
    """Raise an error that names each damaged file, if there is any."""
    if damaged := [damage for damage in found if damage]:
        raise StoreError("\n".join(map(str, damaged)), " ".join(dict.fromkeys(damage.remedy for damage in damaged)))


def check_version(file: StoreFile, version: bytes | None) -> Damage | None:
    """The problem with a file's format version, if it is missing or newer than this tracestore reads."""
    if version is None or not version.isdigit():
        return Damage(file, "is not a tracestore file", "Move it out of the store.")
    if int(version) > FORMAT_VERSION:
        problem = f"has format version {int(version)}, and this tracestore reads up to version {FORMAT_VERSION}"
        return Damage(file, problem, "Upgrade tracestore.")
    return None


def check_bytes(file: StoreFile) -> Damage | None:
    """The problem with a file's bytes, if they cannot be read or do not match its checksum."""
    try:
        return None if matches_checksum(file) else Damage(file, "is damaged: its checksum does not match")
    except OSError as error:
        return Damage(file, f"cannot be read: {error.strerror}", "Check its permissions.")


def check_checksums(files: Sequence[StoreFile]) -> None:
    """Raise an error that names each local file whose bytes have changed, which DuckDB would not notice.

    Any file may decide which traces are selected, so none is left out. A bucket guards its objects itself.
    """
    if not are_remote(files):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            raise_if_damaged(pool.map(_check_quickly, files))


def raise_if_files_at_fault(files: Sequence[StoreFile], error: Exception) -> None:
    """Raise an error that names the damaged files, if there are any to explain a query's `error`.

    DuckDB seldom says which file it could not decode.
    """
    if are_remote(files):
        from tracestore.backends.s3.filesystem import suspects

        files = suspects(files, error)
    raise_if_damaged(map(check_fully, files))


def check_fully(file: StoreFile) -> Damage | None:
    """The problem with a file, if any, found by reading every page and checking that each trace is whole."""
    with local_copies([file]) as [copy]:
        return _check_fully(copy)


def _check_quickly(file: StoreFile) -> Damage | None:
    """Check a file by its name's checksum or, if someone has renamed it, by those of its pages."""
    return check_bytes(file) if checksum_in_name(file) else _check_fully(file)


def _check_fully(file: StoreFile) -> Damage | None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open("rb") as stream:
            parquet = pq.ParquetFile(stream, page_checksum_verification=True)
            version = (parquet.metadata.metadata or {}).get(FORMAT_KEY.encode())
            if damage := check_version(file, version) or check_bytes(file):
                return damage
            if file.name.endswith(ANSWERS_SUFFIX):
                parquet.read()
                return None
            columns = ["trace_id", "seq", "event_count"]
            rows = pa.concat_tables(parquet.read_row_group(n).select(columns) for n in range(parquet.num_row_groups))
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        return check_bytes(file) or Damage(file, f"is damaged: {str(error).strip().rstrip('.')}")

    totals = rows.group_by("trace_id").aggregate([("seq", "count"), ("seq", "count_distinct"), ("event_count", "max")])
    for trace in totals.to_pylist():
        if not trace["seq_count"] == trace["seq_count_distinct"] == trace["event_count_max"]:
            counts = f"{trace['seq_count']} rows for {trace['event_count_max']} events"
            return Damage(file, f"is damaged: trace {trace['trace_id']} has {counts}")
    return None
