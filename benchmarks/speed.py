"""Holds import and scoring to their goals, each a ratio to something timed in the same run."""

import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import against_inspect
import scale
from measuring import Cost, measure, parsing, parsing_folder, print_heading, print_row, side_by_side
from workbench import HERE, Workbench, megabytes_of, open_workbench, options

_PARSING, _START = "P: `json.loads` of each line", 'D: `python -c "import duckdb"`'
_LAST_DAY = "2026-11-30T00:00:00Z"  # of the workload's hundred
_MOST_STORED_SHARE = 0.3
_INSPECT_TRACES, _LEAST_SPEEDUP = 2_000, 40
_MORE_TRACES = 100
_MILLION, _MILLION_SECONDS, _MILLION_MEGABYTES = 1_000_000, 60, 2_000
# A view's parameter, which reaches four rules and the figures.
_OTHER_SETTINGS = b"profiles: {openagent: {params: {approval_channels: [text, permission]}}}"


class Goal(NamedTuple):
    """A speed goal: `command` may take at `most` so many times as long as `baseline`, and under so many `megabytes`."""

    command: str
    baseline: str
    most: float
    megabytes: int | None = None


_GOALS = {
    "import": Goal("`trace import`", _PARSING, 6, 500),
    "evaluate": Goal("`trace evaluate`, empty cache", _PARSING, 0.9),
    "again": Goal("again, nothing changed", _START, 5),
    "rule": Goal("after one rule changes", _PARSING, 0.3),
    "parameter": Goal("after a shared view's parameter changes", _PARSING, 0.3),
    "more": Goal(f"after {_MORE_TRACES} more traces", _START, 12),
    "since": Goal("`--since`, one day of 100, empty cache", _START, 6),
    "json": Goal("`--format json`, empty cache", _PARSING, 1.5),
    "diff": Goal("`trace diff`, one rule changed, empty cache", _PARSING, 0.75),
}


class Scored(NamedTuple):
    """A store of so many `traces` that has been scored once, and the cost of scoring it after each kind of change."""

    bench: Workbench
    store: Path
    traces: int

    def again(self) -> Cost:
        with self.bench.after_scoring(self.store, self.traces):
            return self.bench.evaluate(self.store, self.traces)

    def after(self, file: Path, content: bytes, more_traces: int = 0) -> Cost:
        with self.bench.after_scoring(self.store, self.traces), self.bench.with_file(file, content):
            return self.bench.evaluate(self.store, self.traces + more_traces)

    def after_rule(self, name: str) -> Cost:
        """The change is a copy of a built-in rule in the project, which counts as another rule."""
        text = (HERE.parent / f"evaluators/rules/{name}.sql").read_bytes()
        edited = text.replace(b"\n*/\n", b"\ncompares_traces: false\n*/\n-- edited\n", 1)
        return self.after(self.bench.folder / f"evals/rules/{name}.sql", edited)

    def after_more(self) -> Cost:
        fill = partial(self.bench.import_into, log=self.bench.workload(_MORE_TRACES, seed=1), traces=_MORE_TRACES)
        [file] = self.bench.kept("store-of-more", fill).glob("*.parquet")
        return self.after(self.store / file.name, file.read_bytes(), _MORE_TRACES)


def _print(name: str, cost: Cost | None, ratio: str = "", goal: str = "", met: bool | None = None) -> None:
    figures = [f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f} MB"] if cost else ["", ""]
    print_row([name, *figures, ratio, goal, "" if met is None else "met" if met else "missed"])


def _print_heading(traces: int, what: str = "traces") -> None:
    print()
    print_heading(f"{traces:,} {what}", "Seconds", "Peak memory", "Ratio", "Goal", "Result")


def _print_ratios(costs: Mapping[str, Cost], *, with_goals: bool) -> None:
    for part, cost in costs.items():
        if not (goal := _GOALS.get(part)):
            _print(part, cost)
            continue
        ratio, unit = cost.seconds / costs[goal.baseline].seconds, goal.baseline[0]
        wording, met = f"≤ {goal.most:g} {unit}", ratio <= goal.most
        if goal.megabytes:
            wording += f", under {goal.megabytes} MB"
            met &= cost.megabytes < goal.megabytes
        _print(goal.command, cost, f"{ratio:.2f} {unit}", wording * with_goals, met if with_goals else None)


def _starting() -> Cost:
    return measure(sys.executable, "-c", "import duckdb")


def _against_baselines(bench: Workbench, parts: Collection[str], traces: int, rounds: int) -> None:
    log, name = bench.workload(traces), f"store-{traces}"
    fill = partial(bench.import_into, log=log, traces=traces)
    store = bench.folder / name if "import" in parts else bench.kept(name, fill)
    scored = Scored(bench, store, traces)
    runs: dict[str, Callable[[], Cost]] = {
        _PARSING: partial(parsing, log),
        _START: _starting,
        "import": partial(bench.renew, name, fill),
        "evaluate": partial(bench.evaluate, store, traces),
        "again": scored.again,
        "rule": partial(scored.after_rule, "approval-gate"),  # which finds the most
        "parameter": partial(scored.after, bench.folder / "evals/trace.yaml", _OTHER_SETTINGS),
        "more": scored.after_more,
        "since": partial(bench.evaluate, store, traces // 100, "--since", _LAST_DAY),
        "json": partial(bench.evaluate, store, traces, style="json"),
        "diff": partial(bench.diff, store, traces, HERE.parent / "evals/examples/forgetful"),
    }
    wanted = {*parts, *(_GOALS[part].baseline for part in parts)}
    costs = side_by_side({part: run for part, run in runs.items() if part in wanted}, rounds)

    _print_heading(traces)
    _print_ratios(costs, with_goals=True)
    stored, read = megabytes_of(store), megabytes_of(log)
    share, goal_share = f"{stored / read:.0%}", f"≤ {_MOST_STORED_SHARE:.0%}"
    _print(f"the store: {stored:,.0f} MB of {read:,.0f}", None, share, goal_share, stored / read <= _MOST_STORED_SHARE)


def _against_inspect(bench: Workbench, python: Path, traces: int, rounds: int) -> None:
    ours, theirs = against_inspect.compare(bench, python, traces, rounds)
    speedup = min(cost.seconds for cost in theirs.values()) / ours.seconds
    _print_heading(traces)
    for command, cost in theirs.items():
        _print(f"`{command}`", cost)
    command = f"`trace evaluate --rule {against_inspect.RULE}`, empty cache"
    _print(command, ours, f"{speedup:.1f} times faster", f"≥ {_LEAST_SPEEDUP}", speedup >= _LEAST_SPEEDUP)


def _at_a_million(bench: Workbench) -> None:
    load = scale.many(_MILLION)
    store = bench.kept(load.name, partial(scale.import_load, bench, load))
    _print_heading(_MILLION, "traces, no tool output")
    _print(_GOALS["evaluate"].command, bench.evaluate(store, _MILLION))
    bench.keep_cache(store)
    scored = Scored(bench, store, _MILLION)
    _print(_GOALS["again"].command, scored.again())
    cost = scored.after_rule("approval-gate")
    met = cost.seconds <= _MILLION_SECONDS and cost.megabytes < _MILLION_MEGABYTES
    _print(_GOALS["rule"].command, cost, "", f"≤ {_MILLION_SECONDS} s, under {_MILLION_MEGABYTES:,} MB", met)


def _on_real_logs(bench: Workbench, logs: Path, rounds: int) -> None:
    importing = partial(bench.renew, "store-of-logs", partial(bench.import_logs, logs=logs))
    importing()
    scored = Scored(bench, store := bench.folder / "store-of-logs", traces := bench.count(store))
    runs: dict[str, Callable[[], Cost]] = {
        _PARSING: partial(parsing_folder, logs),
        _START: _starting,
        "import": importing,
        "evaluate": partial(bench.evaluate, store, traces),
        "again": scored.again,
        "rule": partial(scored.after_rule, "unchecked-success"),
    }
    costs = side_by_side(runs, rounds)
    _print_heading(traces, f"sessions from {megabytes_of(logs):,.0f} MB of logs")
    _print_ratios(costs, with_goals=False)


def main() -> None:
    parser = options(__doc__, [*_GOALS, "inspect", "logs"], on_request=["million"])
    parser.add_argument("--traces", type=int, default=10_000, help="the goals are set for the default")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--inspect-python", type=Path, help="the Python of an environment that has inspect-ai")
    parser.add_argument("--logs", type=Path, help="a folder of agents' logs, to import and score as well")
    given = parser.parse_args()
    if given.traces < 100 or given.rounds < 1:
        parser.error("it takes a trace for each of 100 days, and one round")
    if "inspect" in given.only and not given.inspect_python:
        parser.error("name --inspect-python, or leave Inspect out with --only")
    if not given.logs.is_dir() if given.logs else given.only == ["logs"]:
        parser.error("--logs must name a folder")
    with open_workbench(given.folder) as bench:
        if parts := [part for part in given.only if part in _GOALS]:
            _against_baselines(bench, parts, given.traces, given.rounds)
        if "inspect" in given.only:
            _against_inspect(bench, given.inspect_python.absolute(), min(given.traces, _INSPECT_TRACES), given.rounds)
        if "logs" in given.only and given.logs:
            _on_real_logs(bench, given.logs.absolute(), given.rounds)
        if "million" in given.only:
            _at_a_million(bench)


if __name__ == "__main__":
    main()
