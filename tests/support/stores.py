"""What a store holds, in a folder or in a bucket."""

import duckdb

from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.backends.s3.service import Service


def stored_files():
    """Of the project's store, wherever it lies."""
    return backend_at(Store().path).files()


def on_disk(store):
    """Every column of every file of a local store as text, replaced and deleted copies included."""
    return str(duckdb.sql(f"FROM '{store}/**/*.parquet'").arrow().read_all().to_pylist())


def put(path, content):
    """Write the object `BUCKET/KEY`."""
    with Service.from_environment().client.open_output_stream(path) as stream:
        stream.write(content)


def texts_of(store):
    """Each trace's texts, and after them its outcome unless it completed."""
    query = """SELECT trace_id, list(text ORDER BY seq) || [nullif(any_value(outcome), 'completed')] AS texts
        FROM events GROUP BY trace_id"""
    return {row["trace_id"]: list(filter(None, row["texts"])) for row in Store(store).sql(query)}
