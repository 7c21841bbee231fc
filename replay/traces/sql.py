"""A user's own query over every view: as rows, as an Arrow table or as a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from replay.evaluation.options import StrPath, as_store
from replay.evaluation.views import evaluators_for, make_views
from tracestore import Store
from tracestore.backends.files import checksum_in_name
from tracestore.config.project import Project
from tracestore.errors import InputError, QueryError
from tracestore.query.reader import read
from tracestore.query.selection import several
from tracestore.query.snapshot import Snapshot, restarting
from tracestore.query.sqltext import identifier, subquery
from tracestore.userfiles.textfile import replacing

if TYPE_CHECKING:
    import pyarrow as pa

# A sum of integers would reach pandas as a column of `Decimal` objects, and polars and Parquet have no such interval.
_PLAINER = {"HUGEINT": "{0}::BIGINT", "INTERVAL": "epoch_us({0})"}


@restarting
def query(
    sql: str,
    store: Store | StrPath | None = None,
    *,
    parameters: Sequence[object] = (),
    profile: str | None = None,
    rules_dirs: Sequence[StrPath] = (),
) -> "pa.Table":
    """The result of one `SELECT` over the views that `trace sql` has. `parameters` fill its `?` marks."""
    with _snapshot_for(as_store(store), sql, profile, list(map(Path, several(rules_dirs)))) as snapshot:
        return _batches(snapshot, sql, several(parameters)).read_all()


@contextmanager
def query_rows(
    store: Store, sql: str, profile: str | None, rules_dirs: Sequence[Path]
) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """The columns of a query, and its rows as a stream."""
    with _snapshot_for(store, sql, profile, rules_dirs) as snapshot:
        yield snapshot.stream(f"FROM {subquery(sql)}")


@restarting
def export_parquet(file: Path, store: Store, sql: str, profile: str | None, rules_dirs: Sequence[Path]) -> int:
    """Write the result of a query to `file`, and return how many rows it has."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    _require_outside_stores(file, store)
    with _snapshot_for(store, sql, profile, rules_dirs) as snapshot, replacing(file) as stream:
        batches, rows = _batches(snapshot, sql), 0
        try:
            writer = pq.ParquetWriter(stream, batches.schema, compression="zstd")
        except pa.ArrowNotImplementedError as error:
            raise QueryError(f"Parquet cannot hold a column: {error}", "Cast it to VARCHAR.") from error
        with writer:
            for batch in batches:
                writer.write_batch(batch)
                rows += len(batch)
    return rows


@contextmanager
def _snapshot_for(store: Store, sql: str, profile: str | None, rules_dirs: Sequence[Path]) -> Iterator[Snapshot]:
    subquery(sql)  # what is no query is refused before any work
    with read(store.path, cache=store.cache) as snapshot:
        make_views(snapshot, store.path, sql, evaluators_for(sql, snapshot, rules_dirs, profile))
        yield snapshot


def _batches(snapshot: Snapshot, sql: str, parameters: Sequence[object] = ()) -> "pa.RecordBatchReader":
    """The result of a query, in types that data frames have."""
    import pyarrow as pa

    rows = f"FROM {subquery(sql)}"
    types = snapshot.types(rows, *parameters)
    columns = (f"{_PLAINER.get(kind, '{0}').format(identifier(name))} AS {identifier(name)}" for name, kind in types)
    batches = snapshot.batches(f"SELECT {', '.join(columns)} {rows}", *parameters)
    fields = (
        field.with_type(pa.duration("us")) if kind == "INTERVAL" else field
        for field, (_, kind) in zip(batches.schema, types, strict=True)
    )
    schema = pa.schema(fields)
    return pa.RecordBatchReader.from_batches(schema, (batch.cast(schema) for batch in batches))


def _require_outside_stores(file: Path, store: Store) -> None:
    """Refuse a place where the file would be taken for traces, or replace some."""
    target = file.resolve()
    stores = [path.resolve() for path in (store.path, Project.find().store) if isinstance(path, Path)]
    if any(map(target.is_relative_to, stores)) or any(map(checksum_in_name, target.parent.glob("*.parquet"))):
        raise InputError(f"{file} lies in a store, which holds only traces.", "Name another file with --output.")
    if target.exists() and not target.is_file():
        raise InputError(f"{file} is not a plain file.", "Name another with --output.")
