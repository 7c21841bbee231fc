"""Holds import and scoring of the standard workload to their goals, each a ratio to something timed in the same run."""

import sys
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

import against_inspect
from measuring import Cost, measure, parsing, print_heading, print_row, side_by_side
from workbench import HERE, Workbench, megabytes_of, open_workbench, options

_PARSING, _START = "P: `json.loads` of each line", 'D: `python -c "import duckdb"`'
_LAST_DAY = "2026-11-30T00:00:00Z"  # of the workload's hundred
_MOST_IMPORT_MEGABYTES = 500
_MOST_STORED_SHARE = 0.3
_INSPECT_TRACES, _LEAST_SPEEDUP = 2_000, 30


class Goal(NamedTuple):
    """A speed goal: `command` may take at `most` so many times as long as `baseline`."""

    command: str
    baseline: str
    most: float


_GOALS = {
    "import": Goal("`trace import`", _PARSING, 8),
    "evaluate": Goal("`trace evaluate`", _PARSING, 0.75),
    "json": Goal("`trace evaluate --format json`", _PARSING, 1.5),
    "diff": Goal("`trace diff`, one rule changed", _PARSING, 0.75),
    "since": Goal("`trace evaluate --since`, one day of 100", _START, 6),
}


def _print(name: str, cost: Cost | None, ratio: str = "", goal: str = "", met: bool | None = None) -> None:
    figures = [f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f} MB"] if cost else ["", ""]
    print_row([name, *figures, ratio, goal, "" if met is None else "met" if met else "missed"])


def _print_heading(traces: int) -> None:
    print_heading(f"{traces:,} traces", "Seconds", "Peak memory", "Ratio", "Goal", "Result")


def _against_baselines(bench: Workbench, parts: Collection[str], traces: int, rounds: int) -> None:
    log, name = bench.workload(traces), f"store-{traces}"
    fill = partial(bench.import_into, log=log, traces=traces)
    store = bench.folder / name if "import" in parts else bench.kept(name, fill)
    runs: dict[str, Callable[[], Cost]] = {
        _PARSING: partial(parsing, log),
        _START: partial(measure, sys.executable, "-c", "import duckdb"),
        "import": partial(bench.renew, name, fill),
        "evaluate": partial(bench.evaluate, store, traces),
        "json": partial(bench.evaluate, store, traces, style="json"),
        "diff": partial(bench.diff, store, traces, HERE.parent / "evals/examples/forgetful"),
        "since": partial(bench.evaluate, store, traces // 100, "--since", _LAST_DAY),
    }
    wanted = {*parts, *(_GOALS[part].baseline for part in parts)}
    costs = side_by_side({part: run for part, run in runs.items() if part in wanted}, rounds)

    _print_heading(traces)
    for part, cost in costs.items():
        if not (goal := _GOALS.get(part)):
            _print(part, cost)
            continue
        ratio, unit = cost.seconds / costs[goal.baseline].seconds, goal.baseline[0]
        wording, met = f"≤ {goal.most:g} {unit}", ratio <= goal.most
        if part == "import":
            wording += f", under {_MOST_IMPORT_MEGABYTES} MB"
            met &= cost.megabytes < _MOST_IMPORT_MEGABYTES
        _print(goal.command, cost, f"{ratio:.2f} {unit}", wording, met)
    stored, read = megabytes_of(store), megabytes_of(log)
    share, goal_share = f"{stored / read:.0%}", f"≤ {_MOST_STORED_SHARE:.0%}"
    _print(f"the store: {stored:,.0f} MB of {read:,.0f}", None, share, goal_share, stored / read <= _MOST_STORED_SHARE)


def _against_inspect(bench: Workbench, python: Path, traces: int, rounds: int) -> None:
    ours, theirs = against_inspect.compare(bench, python, traces, rounds)
    speedup = min(cost.seconds for cost in theirs.values()) / ours.seconds
    _print_heading(traces)
    for command, cost in theirs.items():
        _print(f"`{command}`", cost)
    command = f"`trace evaluate --rule {against_inspect.RULE}`"
    _print(command, ours, f"{speedup:.1f} times faster", f"≥ {_LEAST_SPEEDUP}", speedup >= _LEAST_SPEEDUP)


def main() -> None:
    parser = options(__doc__, [*_GOALS, "inspect"])
    parser.add_argument("--traces", type=int, default=10_000, help="the goals are set for the default")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--inspect-python", type=Path, help="the Python of an environment that has inspect-ai")
    given = parser.parse_args()
    if given.traces < 100 or given.rounds < 1:
        parser.error("it takes a trace for each of 100 days, and one round")
    if "inspect" in given.only and not given.inspect_python:
        parser.error("name --inspect-python, or leave Inspect out with --only")
    with open_workbench(given.folder) as bench:
        if parts := [part for part in given.only if part in _GOALS]:
            _against_baselines(bench, parts, given.traces, given.rounds)
            print()
        if "inspect" in given.only:
            _against_inspect(bench, given.inspect_python.absolute(), min(given.traces, _INSPECT_TRACES), given.rounds)


if __name__ == "__main__":
    main()
