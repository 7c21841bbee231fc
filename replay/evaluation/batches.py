"""Cuts a big selection into batches, so that memory stays the same at any size and a cluster can share the work."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from tracestore.query.snapshot import Shard, Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_EVENTS = 600_000  # scoring takes about 1 kB for each

# It must leave its results in tables whose rows are each about one trace. For a cluster it must pickle.
Work = Callable[[Snapshot], None]


def in_batches(snapshot: Snapshot, work: Work, tables: Sequence[str], *, together: bool, ray: str | None) -> bool:
    """Leave in `snapshot` the `tables` that `work` would. False if it was done in place, and left all else too.

    `together` keeps the traces in one batch. `ray` is the address of a cluster that is to do the work.
    """
    [(traces, events)] = snapshot.rows("SELECT count(*), coalesce(sum(event_count), 0) FROM store.selected")
    count = 1 if together else -(-events // BATCH_EVENTS)
    if not traces or (ray is None and count == 1):
        work(snapshot)
        return False
    snapshot.limit_memory()
    if ray is None:
        _gather(snapshot, tables, map(partial(_do, work, tables, None), _parts(snapshot, count)))
        return True
    from replay.evaluation.ray_cluster import connect

    with connect(ray) as cluster:
        parts = _parts(snapshot, count if together else max(count, cluster.cores))
        _gather(snapshot, tables, cluster.map(partial(_do, work, tables, 1), parts))
    return True


def _parts(snapshot: Snapshot, count: int) -> Iterable[Shard]:
    """Of about as many events each. They go file by file, so that a file is seldom read for more than two."""
    snapshot.execute(f"""
        CREATE OR REPLACE TABLE internal.batches AS
        SELECT trace_id,
            ((sum(event_count) OVER so_far - event_count) * {count} // sum(event_count) OVER ())::INT AS batch
        FROM store.selected WINDOW so_far AS (ORDER BY filename, started_at, trace_id)""")
    for (batch,) in snapshot.rows("SELECT DISTINCT batch FROM internal.batches ORDER BY 1"):
        yield snapshot.shard("trace_id IN (SELECT trace_id FROM internal.batches WHERE batch = ?)", batch)


def _do(work: Work, tables: Sequence[str], threads: int | None, part: Shard) -> list["pa.Table"]:
    with closing(Snapshot(part.files, selected=part.selected, threads=threads)) as snapshot:
        work(snapshot)
        return [snapshot.arrow(f"FROM {table}") for table in tables]


def _gather(snapshot: Snapshot, tables: Sequence[str], results: Iterable[list["pa.Table"]]) -> None:
    for number, result in enumerate(results):
        for table, rows in zip(tables, result, strict=True):
            snapshot.register("given", rows)
            verb = f"INSERT INTO {table}" if number else f"CREATE OR REPLACE TABLE {table} AS"
            snapshot.execute(f"{verb} FROM given")
