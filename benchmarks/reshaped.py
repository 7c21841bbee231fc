"""Writes the standard workload in another shape.

usage: reshaped.py bare N     N traces whose tools give no output
       reshaped.py joined N   one trace of N steps: the workload's in a row, with shorter outputs
"""

import io
import json
import sys
from contextlib import redirect_stdout
from unittest.mock import patch

import workload

_STEPS_PER_TRACE = 50
_LONGEST_OUTPUT = 1_000  # a trace is one line, which `trace import` refuses beyond 128 MB


def print_bare(traces: int) -> None:
    # Dropped at the source, since a million traces' outputs would take many minutes to write and parse again.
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


if __name__ == "__main__":
    {"bare": print_bare, "joined": print_joined}[sys.argv[1]](int(sys.argv[2]))
