"""A benchmark of the viewer's pages with 100,000 traces and with one of 10,000 events, beside the sample traces'."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import httpx
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from offline import ROOT

from tracestore.backends.local import LocalBackend
from tracestore.write.parquet import pack

_TRACES, _EVENTS, _REPEATS = 100_000, 10_000, 5
_TRACE = [sys.executable, "-m", "tracecli"]


def copies(samples: pa.Table) -> Iterator[pa.Table]:
    """The sample traces over and over, each time an hour earlier and under other ids."""
    for number in range(-(-_TRACES // len(samples["trace_id"].unique()))):
        ids = pc.binary_join_element_wise(samples["trace_id"], str(number), "-")
        table = samples.set_column(samples.column_names.index("trace_id"), "trace_id", ids)
        for name in ("started_at", "ts", "end_ts"):
            earlier = pc.subtract(table[name], pa.scalar(timedelta(hours=number)))
            table = table.set_column(table.column_names.index(name), name, earlier)
        yield table


def long_trace() -> dict[str, object]:
    """A long written trace, in which every tenth step is a prompt and no call is approved."""
    call = {"kind": "tool", "tool": "bash", "args": {"command": "npm test"}, "output": "a line of output\n" * 120}
    steps = [call if number % 10 else {"kind": "user", "text": "Why?"} for number in range(_EVENTS)]
    return {"id": "long", "agent": "openagent", "steps": steps}


@contextmanager
def viewer(store: Path) -> Iterator[Callable[..., float]]:
    """Start the viewer on `store`, and give a function that returns the seconds that a page takes."""
    command = [*_TRACE, "view", "--no-open", "--store", str(store)]
    began = time.perf_counter()
    with (
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process,
        httpx.Client(trust_env=False, timeout=None) as client,
    ):
        assert process.stdout
        url = httpx.URL(process.stdout.readline().strip())
        print(f"  started in {time.perf_counter() - began:.1f} s")

        def seconds(path: str, **parameters: str) -> float:
            response = client.get(url.copy_with(path=path).copy_merge_params(parameters))
            return response.raise_for_status().elapsed.total_seconds()

        try:
            yield seconds
        finally:
            process.terminate()


def median(seconds: Callable[..., float], path: str, **parameters: str) -> float:
    return statistics.median(seconds(path, **parameters) for _ in range(_REPEATS))


def main(scratch: Path) -> None:
    samples = pq.read_table(LocalBackend(ROOT / "traces").files())
    one = samples["trace_id"][0].as_py()
    (many := LocalBackend(scratch / "many")).create()
    pack(many, copies(samples))
    (scratch / "long.json").write_text(json.dumps(long_trace()))
    subprocess.run([*_TRACE, "import", "long.json", "--store", "long"], cwd=scratch, check=True, capture_output=True)

    def report(what: str, seconds: float, usual: float) -> None:
        print(f"  {what}: {seconds:.2f} s, {seconds / usual:.1f} times the sample traces'")

    print("The sample traces")
    with viewer(ROOT / "traces") as seconds:
        overview, trace = median(seconds, "/"), median(seconds, "/trace", id=one)
        print(f"  overview: {overview:.2f} s; a trace: {trace:.2f} s")
    print(f"{_TRACES:,} traces")
    with viewer(many.path) as seconds:
        report("overview, while they are scored", median(seconds, "/"), overview)
        print(f"  all scored and exported {seconds('/traces.csv'):.0f} s later")
        report("overview", median(seconds, "/"), overview)
        report("a trace", median(seconds, "/trace", id=f"{one}-1000"), trace)
    print(f"A trace of {_EVENTS:,} events")
    with viewer(scratch / "long") as seconds:
        report("its last page", median(seconds, "/trace", id="long", at=str(_EVENTS - 1)), trace)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="trace-benchmark-") as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        main(Path(folder))
