"""What a store holds."""

from tracestore import Store
from tracestore.backends.base import backend_at


def stored_files():
    """Of the project's store, wherever it lies."""
    return backend_at(Store().path).files()


def texts_of(store):
    """Each trace's texts, and after them its outcome unless it completed."""
    query = """SELECT trace_id, list(text ORDER BY seq) || [nullif(any_value(outcome), 'completed')] AS texts
        FROM events GROUP BY trace_id"""
    return {row["trace_id"]: list(filter(None, row["texts"])) for row in Store(store).sql(query)}
