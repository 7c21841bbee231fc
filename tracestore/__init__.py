"""The event model and its Parquet store. Only the names in `__all__` are public."""

from tracestore.errors import TraceError
from tracestore.store import Store

__all__ = ["Store", "TraceError"]
