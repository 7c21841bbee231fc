"""A script that writes the standard workload in another shape.

usage: reshaped.py bare N           N traces whose tools give no output
       reshaped.py joined N         one trace of N steps: the workload's in a row, with shorter outputs
       reshaped.py copied N STORE   the traces of STORE, N times over and ever further back in time
"""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import workload

from tracestore.backends.local import LocalBackend
from tracestore.write.parquet import pack

_STEPS_PER_TRACE = 50
_PERIOD = timedelta(days=100)
_PIECE = 100 * _STEPS_PER_TRACE  # rows
_LONGEST_OUTPUT = 1_000  # a trace is one line, which `trace import` refuses beyond 128 MB


def print_bare(traces: int) -> None:
    whole = workload.tool_step
    with patch.object(workload, "tool_step", lambda *given, **named: whole(*given, **named) | {"output": ""}):
        workload.main(traces)


def print_joined(steps: int) -> None:
    with redirect_stdout(io.StringIO()) as written:
        workload.main(-(-steps // _STEPS_PER_TRACE))
    traces = [json.loads(line) for line in written.getvalue().splitlines()]
    joined = [step for trace in traces for step in trace["steps"]][:steps]
    for step in joined:
        if "output" in step:
            step["output"] = step["output"][:_LONGEST_OUTPUT]
    print(json.dumps(traces[0] | {"steps": joined}))


def copy_store(times: int, store: str) -> None:
    backend = LocalBackend(Path(store))
    rows = pq.read_table(backend.files())

    def copies() -> Iterator[pa.Table]:
        for number in range(times - 1, 0, -1):
            changed = {
                "trace_id": pc.binary_join_element_wise(f"c{number:03}", rows["trace_id"], "-"),
                "started_at": pc.subtract(rows["started_at"], _PERIOD * number),
            }
            copy = pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})
            yield from (copy.slice(start, _PIECE) for start in range(0, len(copy), _PIECE))

    pack(backend, copies())


if __name__ == "__main__":
    shapes: dict[str, Callable[..., None]] = {"bare": print_bare, "joined": print_joined, "copied": copy_store}
    shapes[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
