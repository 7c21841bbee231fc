"""Packs tables of whole traces into new Parquet files."""

import secrets
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tracestore.encoding import ARROW_SCHEMA
from tracestore.folder import Folder
from tracestore.schema import FORMAT_KEY, FORMAT_VERSION

ROW_GROUP_BYTES = 32 << 20  # in memory
FILE_BYTES = 32 << 20  # on disk; a new revision of one trace rewrites a whole file
_FREE_TEXT = ("text", "args", "output", "extra")


def pack(folder: Folder, tables: Iterable[pa.Table], schema: pa.Schema = ARROW_SCHEMA) -> list[Path]:
    """Commit `tables` in as few files as their size allows. No table is split, so no trace is."""
    groups = _row_groups(tables, schema)
    return [_write_file(folder, chain([first], groups), schema) for first in groups]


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


def _write_file(folder: Folder, groups: Iterator[pa.Table], schema: pa.Schema) -> Path:
    """Take row groups until the file is full."""
    file_id = secrets.token_hex(6)
    try:
        with (
            folder.begin(file_id) as sink,
            pq.ParquetWriter(
                sink,
                schema,
                compression="zstd",
                compression_level=3,
                store_schema=False,
                write_page_checksum=True,
                write_statistics=[name for name in schema.names if name not in _FREE_TEXT],
            ) as writer,
        ):
            writer.add_key_value_metadata({FORMAT_KEY: str(FORMAT_VERSION)})
            for group in groups:
                ids = pa.repeat(file_id, len(group))
                writer.write_table(group.set_column(schema.get_field_index("file_id"), "file_id", ids))
                if sink.tell() >= FILE_BYTES:
                    break
        return folder.commit(file_id)
    finally:
        folder.discard(file_id)
