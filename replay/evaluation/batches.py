"""The batcher, which cuts a big selection so that memory stays flat, a cluster shares it, or results come early."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from itertools import chain, tee
from typing import TYPE_CHECKING, TypeVar

from tracestore.backends.base import Backend
from tracestore.backends.cache import Cache
from tracestore.backends.files import StoreFile
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.query.snapshot import STORE_SUFFIXES, Shard, Snapshot

if TYPE_CHECKING:
    from replay.evaluation.ray_cluster import Cluster

BATCH_EVENTS = 600_000  # scoring takes about 1 kB for each
FIRST_BATCH = 1_000  # traces, where a person waits for them
_WRITERS_TURN = 0.05  # seconds; longer than a writer waits between its tries at the lock

_Result = TypeVar("_Result")
TracesByFile = Mapping[StoreFile, Sequence[str]]


def is_one_batch(snapshot: Snapshot) -> bool:
    [(events,)] = snapshot.rows("SELECT coalesce(sum(event_count), 0) FROM store.scope")
    return bool(events <= BATCH_EVENTS)


def joined(ray: str | None) -> AbstractContextManager["Cluster | None"]:
    """The Ray cluster at an address, if one is given."""
    if ray is None:
        return nullcontext()
    from replay.evaluation.ray_cluster import connect

    return connect(ray)


def in_batches(
    snapshot: Snapshot,
    work: Callable[[Snapshot], _Result],
    gather: Callable[[Shard, _Result], None],
    cluster: "Cluster | None",
) -> None:
    """Do `work` on each batch of the traces that `snapshot` shows, and give each result to `gather`.

    For a `cluster` the work must pickle. Its nodes keep no cache, since deleting a trace could not reach that.
    """
    if cluster:
        [(events,)] = snapshot.rows("SELECT sum(event_count) FROM store.scope")
        shards, sent = tee(_cut(snapshot, min(BATCH_EVENTS, -(-events // cluster.cores))))
        for result in cluster.map(partial(_do, work, 1, None), sent):
            gather(next(shards), result)
        return
    # A few rules leave a core idle, so one thread takes over `snapshot`. The work stays here, where Ctrl-C stops it.
    with ThreadPoolExecutor(1) as clerk:
        shards = _cut(snapshot, BATCH_EVENTS)
        upcoming, gathering = clerk.submit(next, shards, None), None
        while shard := upcoming.result():
            upcoming = clerk.submit(next, shards, None)
            result = _do(work, None, snapshot.cache, shard)
            if gathering:
                gathering.result()  # so that its error does not wait for the last batch
            gathering = clerk.submit(gather, shard, result)
        if gathering:
            gathering.result()


@contextmanager
def opened(backend: Backend, traces: TracesByFile) -> Iterator[Snapshot]:
    """One snapshot of all `traces`, less those whose file has gone."""
    with backend.shared():
        files = [file for file in backend.files(STORE_SUFFIXES) if file in traces or file.name.endswith(ANSWERS_SUFFIX)]
        with closing(Snapshot(files)) as snapshot:
            snapshot.keep_only(chain.from_iterable(traces.values()))
            yield snapshot


def each_batch(backend: Backend, traces: TracesByFile) -> Iterator[Snapshot]:
    """A snapshot of each batch of `traces`, the newest first and soon. Between two, writers get their turn.

    A batch is left out if one of its files has gone since. Whoever asked will see that the store has changed.
    """
    with opened(backend, traces) as snapshot:
        if snapshot.count() <= FIRST_BATCH:
            yield snapshot
            return
        shards = list(_cut(snapshot, BATCH_EVENTS // 2, head=FIRST_BATCH))
    for shard in shards:
        with backend.shared():
            if set(shard.files).issubset(backend.files(STORE_SUFFIXES)):
                with closing(Snapshot(shard.files, selected=shard.selected)) as batch:
                    yield batch
        time.sleep(_WRITERS_TURN)


def _cut(snapshot: Snapshot, events: int, head: int = 0) -> Iterator[Shard]:
    """Batches of about so many events, the newest first. The newest `head` traces are a batch of their own.

    They are counted file by file from the oldest, so that a file is seldom read for more than two, and new traces leave
    the earlier batches as the cache knows them.
    """
    snapshot.execute(f"""
        CREATE OR REPLACE TEMP TABLE batches AS
        SELECT trace_id, CASE WHEN count(*) OVER () - row_number() OVER so_far < {head} THEN 'infinity'::DOUBLE
            ELSE (sum(event_count) OVER so_far - event_count) // {events} END AS batch
        FROM store.scope JOIN (SELECT filename, max(started_at) AS newest FROM store.scope GROUP BY 1) USING (filename)
        WINDOW so_far AS (ORDER BY newest NULLS FIRST, filename, started_at NULLS FIRST, trace_id)""")
    for (batch,) in snapshot.rows("SELECT DISTINCT batch FROM batches ORDER BY 1 DESC"):
        yield snapshot.shard("trace_id IN (SELECT trace_id FROM batches WHERE batch = ?)", batch)
    snapshot.execute("DROP TABLE temp.batches")  # or it would hide a user's view of that name


def _do(work: Callable[[Snapshot], _Result], threads: int | None, cache: Cache | None, shard: Shard) -> _Result:
    with closing(Snapshot(shard.files, selected=shard.selected, threads=threads, cache=cache)) as snapshot:
        return work(snapshot)
