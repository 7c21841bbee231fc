"""The batcher, which cuts a big selection so that memory stays flat, a cluster shares it, or results come early."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from tracestore.backends.local import LocalBackend
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.query.snapshot import Shard, Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_EVENTS = 600_000  # scoring takes about 1 kB for each
FIRST_BATCH = 1_000  # traces, where a person waits for them
_LATER_BATCHES = 5_000
_WRITERS_TURN = 0.05  # seconds; longer than a writer waits between its tries at the lock

Step = Callable[[Snapshot], None]  # for a cluster it must pickle
TracesByFile = Mapping[Path, Sequence[str]]


def is_one_batch(snapshot: Snapshot, ray: str | None) -> bool:
    return not snapshot.count() or (ray is None and _count_batches(snapshot) == 1)


def in_batches(snapshot: Snapshot, prepare: Step, work: Step, tables: Sequence[str], *, ray: str | None) -> None:
    """Leave in `snapshot` what `prepare` makes, and the `tables` that `work` then fills with rows about single traces.

    `ray` is the address of a cluster that is to do the work.
    """
    prepare(snapshot)
    if is_one_batch(snapshot, ray):
        work(snapshot)
        return
    count = _count_batches(snapshot)
    snapshot.limit_memory()
    do = partial(_do, (prepare, work), tables)
    if ray is None:
        _gather(snapshot, tables, map(partial(do, None), _cut(snapshot, count)))
        return
    from replay.evaluation.ray_cluster import connect

    with connect(ray) as cluster:
        shards = _cut(snapshot, max(count, cluster.cores))
        _gather(snapshot, tables, cluster.map(partial(do, 1), shards))


@contextmanager
def opened(backend: LocalBackend, traces: TracesByFile) -> Iterator[Snapshot]:
    """One snapshot of all `traces`, less those whose file has gone."""
    with (
        backend.shared(),
        closing(Snapshot([*filter(Path.exists, traces), *backend.files(ANSWERS_SUFFIX)])) as snapshot,
    ):
        snapshot.keep_only(chain.from_iterable(traces.values()))
        yield snapshot


def each_batch(backend: LocalBackend, traces: TracesByFile) -> Iterator[Snapshot]:
    """A snapshot of each batch of `traces`, the newest first and soon. Between two, writers get their turn.

    A batch is left out if one of its files has gone since. Whoever asked will see that the store has changed.
    """
    with opened(backend, traces) as snapshot:
        if snapshot.count() <= FIRST_BATCH:
            yield snapshot
            return
        count = max(_count_batches(snapshot), -(-snapshot.count() // _LATER_BATCHES))
        shards = list(_cut(snapshot, count, head=FIRST_BATCH))
    for shard in shards:
        with backend.shared():
            if all(Path(str(file)).exists() for file in shard.files):
                with closing(Snapshot(shard.files, selected=shard.selected)) as batch:
                    yield batch
        time.sleep(_WRITERS_TURN)


def _count_batches(snapshot: Snapshot) -> int:
    [(events,)] = snapshot.rows("SELECT coalesce(sum(event_count), 0) FROM store.selected")
    return int(-(-events // BATCH_EVENTS))


def _cut(snapshot: Snapshot, count: int, head: int = 0) -> Iterator[Shard]:
    """So many batches of about as many events each, but the first `head` traces are a batch of their own.

    They go file by file, from the newest, so that a file is seldom read for more than two.
    """
    snapshot.execute(f"""
        CREATE OR REPLACE TEMP TABLE batches AS
        SELECT trace_id, CASE WHEN row_number() OVER so_far <= {head} THEN -1
            ELSE ((sum(event_count) OVER so_far - event_count) * {count} // sum(event_count) OVER ())::INT END AS batch
        FROM store.selected JOIN (SELECT filename, max(started_at) AS newest FROM store.selected GROUP BY 1)
            USING (filename)
        WINDOW so_far AS (ORDER BY newest DESC NULLS LAST, filename, started_at DESC NULLS LAST, trace_id)""")
    for (batch,) in snapshot.rows("SELECT DISTINCT batch FROM batches ORDER BY 1"):
        yield snapshot.shard("trace_id IN (SELECT trace_id FROM batches WHERE batch = ?)", batch)
    snapshot.execute("DROP TABLE temp.batches")  # or it would hide a user's view of that name


def _do(steps: Sequence[Step], tables: Sequence[str], threads: int | None, shard: Shard) -> list["pa.Table"]:
    with closing(Snapshot(shard.files, selected=shard.selected, threads=threads)) as snapshot:
        for step in steps:
            step(snapshot)
        return [snapshot.arrow(f"FROM {table}") for table in tables]


def _gather(snapshot: Snapshot, tables: Sequence[str], results: Iterable[list["pa.Table"]]) -> None:
    for number, result in enumerate(results):
        for table, rows in zip(tables, result, strict=True):
            snapshot.register("given", rows)
            verb = f"INSERT INTO {table}" if number else f"CREATE OR REPLACE TABLE {table} AS"
            snapshot.execute(f"{verb} FROM given")
