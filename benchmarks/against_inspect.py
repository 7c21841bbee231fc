"""A benchmark in which Inspect and tracestore score the same traces by the same rule, and must agree."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from measuring import TRACE, Cost, measure, side_by_side
from workbench import HERE, Workbench

RULE = "context-loading"
_INSPECT_SIDE = HERE / "inspect_side"
_MODES = {"inspect score": [], "inspect score --stream": ["--stream"]}  # which is faster depends on the log


def compare(bench: Workbench, python: Path, traces: int, rounds: int) -> tuple[Cost, dict[str, Cost]]:
    """The cost of `trace evaluate`, and that of each way to run `inspect score`."""
    offline = [python, _INSPECT_SIDE / "without_network.py"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(bench.folder / "home"), "LANG": "C.UTF-8"}
    run = partial(subprocess.run, cwd=bench.folder, env=environment, stdout=subprocess.PIPE, check=True)
    workload, eval_logs = bench.workload(traces), _INSPECT_SIDE / "eval_logs.py"
    store = bench.kept(f"store-{traces}", partial(bench.import_into, log=workload, traces=traces))
    log = bench.kept(f"log-{traces}.eval", lambda path: run([*offline, eval_logs, "write", path, workload]))
    report = run([*TRACE, "evaluate", "--rule", RULE, "--store", store, "--format", "json"], check=False).stdout
    ours = {trace["trace_id"]: trace["rules"][RULE] for trace in json.loads(report)["traces"]}

    def score(mode: list[str]) -> Cost:
        (scored := bench.folder / "scored.eval").unlink(missing_ok=True)
        arguments = ["--scorer", f"{_INSPECT_SIDE / 'context_loading.py'}@context_loading", "--action", "overwrite"]
        arguments += ["--output-file", str(scored), "--display", "none", *mode]
        cost = measure(
            *offline, python.with_name("inspect"), "score", log, *arguments, cwd=bench.folder, env=environment
        )
        theirs = json.loads(run([*offline, eval_logs, "verdicts", scored]).stdout)
        if differing := sorted(key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)):
            sys.exit(f"Inspect's verdict differs on {len(differing)} traces, such as {differing[0]}.")
        return cost

    runs = {name: partial(score, mode) for name, mode in _MODES.items()}
    costs = side_by_side({**runs, RULE: partial(bench.evaluate, store, traces, "--rule", RULE)}, rounds)
    return costs.pop(RULE), costs
