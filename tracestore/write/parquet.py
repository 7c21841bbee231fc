"""The packing of tables of traces into new Parquet files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tracestore.backends import integrity
from tracestore.backends.base import Backend, commit_file
from tracestore.backends.files import StoreFile
from tracestore.backends.remote import local_copies
from tracestore.model.arrow import ARROW_SCHEMA
from tracestore.model.schema import FORMAT_KEY, FORMAT_VERSION, SHELL_KEY, SHELL_VERSION, is_stale
from tracestore.shell.stored import parsed_again
from tracestore.write.prefetch import overlapped

ROW_GROUP_BYTES = 32 << 20  # in memory
FILE_BYTES = 32 << 20  # on disk; a new revision of one trace rewrites a whole file
_FREE_TEXT = ("text", "args", "output", "extra", "exchange")

TracesByFile = Mapping[StoreFile, Sequence[str]]
Change = Callable[[Iterator[pa.Table]], Iterator[pa.Table]]


def pack(backend: Backend, tables: Iterable[pa.Table], schema: pa.Schema = ARROW_SCHEMA) -> list[StoreFile]:
    """Commit `tables` in as few files as their size allows. A long trace may come as several tables in a row."""

    def write_files(groups: Iterator[pa.Table]) -> list[StoreFile]:
        return [_write_file(backend, chain([first], groups), schema) for first in groups]

    return overlapped(write_files, _row_groups(tables, schema))


def repack(backend: Backend, traces: TracesByFile, change: Change = iter) -> list[StoreFile]:
    """Commit new files with the rows of the given traces, each taken from the file that it is listed under.

    The rows pass through `change` on their way.
    """
    with stored_rows(traces) as (tables, schema):
        return pack(backend, change(tables), schema)


@contextmanager
def stored_rows(traces: TracesByFile) -> Iterator[tuple[Iterator[pa.Table], pa.Schema]]:
    """The rows of the given traces, and their schema. Shell lines that an earlier version parsed are parsed again."""
    with local_copies(list(traces)) as files:
        # A new file would hide the damage under a good checksum.
        integrity.raise_if_damaged(map(integrity.check_fully, files))
        wanted = {file: traces[file] for file in files if traces[file]}
        schema = _schema_of(wanted)
        yield _rows_of(wanted, schema), schema


def _schema_of(files: Iterable[StoreFile]) -> pa.Schema:
    """Today's schema plus any other column of `files`, so that those that a later tracestore added survive."""
    fields: dict[str, pa.Field] = {}
    for file in files:
        with file.open("rb") as stream:
            fields |= {field.name: field for field in pq.read_schema(stream)}
    return pa.schema([*ARROW_SCHEMA, *(field for name, field in fields.items() if name not in ARROW_SCHEMA.names)])


def _rows_of(traces: TracesByFile, schema: pa.Schema) -> Iterator[pa.Table]:
    for file, trace_ids in traces.items():
        with file.open("rb") as stream, pq.ParquetFile(stream) as parquet:
            stale = is_stale(parquet.metadata.metadata.get(SHELL_KEY.encode()))
            for group in map(parquet.read_row_group, range(parquet.num_row_groups)):
                rows = _conform(group.filter(pc.is_in(group["trace_id"], pa.array(trace_ids))), schema)
                yield parsed_again(rows) if stale else rows


def _row_groups(tables: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        if table.num_rows:
            waiting.append(_conform(table, schema))
            size += table.nbytes
        if size >= ROW_GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


def _conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    present = set(table.column_names)
    columns = [table[f.name].cast(f.type) if f.name in present else pa.nulls(len(table), f.type) for f in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def _write_file(backend: Backend, groups: Iterator[pa.Table], schema: pa.Schema) -> StoreFile:
    """Commit one file, taking row groups until it is full and a trace ends."""

    def write(sink: BinaryIO, file_id: str) -> None:
        with pq.ParquetWriter(
            sink,
            schema,
            compression="zstd",
            # A stream's events are nearly alike, which takes more effort to exploit.
            compression_level=dict.fromkeys(schema.names, 3) | {"exchange": 9},
            store_schema=False,
            write_page_checksum=True,
            write_statistics=[name for name in schema.names if name not in _FREE_TEXT],
        ) as writer:
            writer.add_key_value_metadata({FORMAT_KEY: str(FORMAT_VERSION), SHELL_KEY: str(SHELL_VERSION)})
            for group in groups:
                ids = pa.repeat(file_id, len(group))
                writer.write_table(group.set_column(schema.get_field_index("file_id"), "file_id", ids))
                if sink.tell() >= FILE_BYTES and group["seq"][-1].as_py() + 1 == group["event_count"][-1].as_py():
                    break

    return commit_file(backend, ".parquet", write)
