"""The read side of a store: DuckDB snapshots, and the selection of traces."""
