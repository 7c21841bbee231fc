"""The comparison of two sets of traces, case by case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.comparisons.results import (
    CaseComparison,
    Change,
    ComparedCall,
    Comparison,
    Divergence,
    FailOn,
    SideSummary,
    Total,
)
from replay.comparisons.sides import Side, find_sides
from replay.evaluation.chance import Count, could_be_chance, exact_test, interval
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import Figures, TraceResult, violation_name
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import Snapshot, restarting

_TELLING_ARGUMENTS = ("command", "subagent_type", "pattern", "url", "skill", "name", "path", "filePath")
_SPLITTING = ("driver", "agent", "model")
_UNJUDGED = "stale, missing or broken, or needs more than its driver can do"


class _Key(NamedTuple):
    case_path: str | None
    prompt: str | None
    agent: str | None = None
    model: str | None = None
    driver: str | None = None


Pair = tuple[list[TraceResult], list[TraceResult]]


@restarting
def compare(
    words: tuple[str, str],
    store: Store,
    selection: Selection,
    rules: Sequence[str],
    profile: str | None,
    rules_dirs: Sequence[Path],
    fail_on: FailOn,
) -> Comparison:
    project = Project.find()
    rulebook = Rulebook.load(project, rules_dirs)
    # `latest` must hold within each side, or it would leave only the later one.
    with read_selected(store.path, replace(selection, latest=False), project, cache=store.cache) as (snapshot, _, _):
        sides = find_sides(words, snapshot, project)
        snapshot.keep_only(sides[0].trace_ids | sides[1].trace_ids)
        evaluation = evaluate_snapshot(
            snapshot, Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
        )
        keys, unjudged = _keys(snapshot, alone=all(side.kind == "trace" for side in sides))
        pairs: dict[_Key, Pair] = defaultdict(lambda: ([], []))
        for trace in evaluation.traces:
            if key := keys.get(trace.trace_id):
                pairs[key][trace.trace_id in sides[1].trace_ids].append(trace)
        split = [
            part for key, pair in pairs.items() for part in _split(key, _latest(pair) if selection.latest else pair)
        ]
        calls = _calls(snapshot, [trace.trace_id for _, pair in split if all(pair) for trace in _samples(pair)])
    split.sort(key=lambda part: [value or "" for value in part[0]])
    cases = _tested([_pairing(key, pair, calls) for key, pair in split], fail_on)
    shared = [(case.a, case.b) for case in cases if case.a and case.b]
    stale = [f"Left out {unjudged:,} of the traces, whose case is {_UNJUDGED}."] if unjudged else []
    if not shared:
        cause = " ".join([f"{words[0]} and {words[1]} have no case or first prompt in common.", *stale])
        raise InputError(cause, "Record the same cases on both, or compare rates: `trace stats --by model --by rule`.")
    if not (evaluation.summary.passed or evaluation.summary.failed or evaluation.errors):
        raise InputError("None of these traces could be judged.", "`trace evaluate` says why.")
    a, b = (_total(side, place, shared) for place, side in enumerate(sides))
    overall = exact_test(_passes(*sides) for sides in shared)
    [is_chance] = could_be_chance([overall])
    is_worse = b.pass_rate < a.pass_rate and not is_chance and fail_on != "never"
    ok = not (evaluation.errors or is_worse) and all(case.ok for case in cases)
    return Comparison(a, b, cases, stale, evaluation.errors, ok, overall.p_value, is_chance)


def _keys(snapshot: Snapshot, *, alone: bool) -> tuple[dict[str, _Key], int]:
    """The key that pairs each trace, and how many have a case that cannot judge them.

    Two traces that are named `alone` are a pair.
    """
    rows = snapshot.rows("""
        SELECT trace_id, case_path, coalesce(prompt, ''),
            case_path IS NULL OR trace_id IN (SELECT trace_id FROM cases) AND unsupported IS NULL
        FROM scores.trace_verdicts
        LEFT JOIN (SELECT trace_id, arg_min(text, seq) AS prompt FROM messages WHERE author = 'human' GROUP BY ALL)
            USING (trace_id)
        WHERE NOT set_aside ORDER BY trace_id""")
    keys = {
        trace_id: _Key(case_path, None if case_path else " ".join(prompt.split()))
        for trace_id, case_path, prompt, judged in rows
        if judged or alone
    }
    if alone and len(set(keys.values())) > 1:
        keys = dict.fromkeys(keys, _Key(None, None))
    return keys, len(rows) - len(keys)


def _latest(pair: Pair) -> Pair:
    first, second = (list({(t.driver, t.agent, t.model): t for t in side}.values()) for side in pair)
    return first, second


def _split(key: _Key, pair: Pair) -> Iterator[tuple[_Key, Pair]]:
    """A pair divided by driver, agent and model, where there are several and the sides share one.

    Two drivers have their own names for agents and models, so there those that only one side has stay together.
    """
    values = {name: [{getattr(trace, name) for trace in side} for side in pair] for name in _SPLITTING}
    is_across = not set.intersection(*values["driver"])
    by = {
        name: first & second if is_across else first | second
        for name, (first, second) in values.items()
        if first & second and len(first | second) > 1
    }
    parts: dict[_Key, Pair] = defaultdict(lambda: ([], []))
    for place, side in enumerate(pair):
        for trace in side:
            own = {name: value for name, apart in by.items() if (value := getattr(trace, name)) in apart}
            parts[key._replace(**own)][place].append(trace)
    return iter(parts.items())


def _pairing(key: _Key, pair: Pair, calls: dict[str, list[ComparedCall]]) -> CaseComparison:
    a, b = (_side_summary(side) if side else None for side in pair)
    if not (a and b):
        return CaseComparison(*key, "only_a" if a else "only_b", a, b, None, ok=True)
    change: Change = "same" if a.pass_rate == b.pass_rate else "worse" if b.pass_rate < a.pass_rate else "better"
    first, second = (trace.trace_id for trace in _samples(pair))
    steps = enumerate(zip_longest(calls[first], calls[second]), 1)
    differing = (
        Divergence(number, one or ComparedCall(first, None, None), other or ComparedCall(second, None, None))
        for number, (one, other) in steps
        if not (one and other and one.call == other.call)
    )
    return CaseComparison(*key, change, a, b, next(differing, None), ok=True)


def _tested(cases: list[CaseComparison], fail_on: FailOn) -> list[CaseComparison]:
    """The cases, each with whether its change could be chance, and whether it fails the comparison."""
    tests = {n: exact_test([_passes(case.a, case.b)]) for n, case in enumerate(cases) if case.a and case.b}
    tested = list(cases)
    for (n, test), is_chance in zip(tests.items(), could_be_chance(list(tests.values())), strict=True):
        fails = cases[n].change == "worse" and (fail_on == "regression" or (fail_on == "significant" and not is_chance))
        tested[n] = replace(cases[n], p_value=test.p_value, could_be_chance=is_chance, ok=not fails)
    return tested


def _passes(a: SideSummary, b: SideSummary) -> tuple[Count, Count]:
    return (a.passed, a.traces), (b.passed, b.traces)


def _samples(pair: Pair) -> list[TraceResult]:
    """The latest trace of each side; where the pass rates differ, the latest that shows why."""
    rates = [fmean(trace.verdict == "pass" for trace in side) for side in pair]
    if rates[0] == rates[1]:
        return [side[-1] for side in pair]
    return [
        next(trace for trace in reversed(side) if (trace.verdict == "pass") == (rate == max(rates)))
        for side, rate in zip(pair, rates, strict=True)
    ]


def _side_summary(traces: list[TraceResult]) -> SideSummary:
    def mean(name: str, places: int) -> float | None:
        known = [value for trace in traces if (value := getattr(trace.figures, name, None)) is not None]
        return round(fmean(known), places) if known else None

    failed = [trace for trace in traces if trace.verdict != "pass"]
    errors = {violation_name(v) for t in failed for v in t.violations if v.severity == "error" and not v.expected}
    failures = sorted({trace.reason for trace in failed if trace.reason}) + sorted(errors)
    passed = len(traces) - len(failed)
    marks = _marks([trace.figures for trace in traces if trace.figures])
    means, bounds = (mean("cost", 8), mean("seconds", 3)), interval(passed, len(traces))
    return SideSummary(len(traces), passed, passed / len(traces), *means, failures, *marks, bounds)


def _marks(parts: Sequence[Figures | SideSummary]) -> tuple[bool, list[str]]:
    """Whether any of these costs is an estimate, and the models that they lack."""
    return any(part.cost_estimated for part in parts), sorted({each for part in parts for each in part.unpriced_models})


def _total(side: Side, place: int, shared: list[tuple[SideSummary, SideSummary]]) -> Total:
    def total(name: str, places: int) -> float | None:
        """The sum over the cases that have it on both sides, or the sums would not compare."""
        values = [[getattr(summary, name) for summary in pair] for pair in shared]
        known = [pair[place] for pair in values if None not in pair]
        return round(sum(known), places) if known else None

    traces, rate = sum(pair[place].traces for pair in shared), fmean(pair[place].pass_rate for pair in shared)
    marks = _marks([pair[place] for pair in shared])
    # As each case weighs the same, uneven repeats are worth fewer tries than there are traces.
    tries = len(shared) * harmonic_mean([pair[place].traces for pair in shared])
    sums, bounds = (total("cost", 8), total("seconds", 3)), interval(rate * tries, tries)
    return Total(side.kind, side.name, traces, rate, *sums, *marks, bounds)


def _calls(snapshot: Snapshot, trace_ids: list[str]) -> dict[str, list[ComparedCall]]:
    """Each trace's calls, as the tool and its target. Written text differs in every run, and is left out."""
    calls: dict[str, list[ComparedCall]] = defaultdict(list)
    for trace_id, seq, depth, tool, paths, arguments, root in snapshot.rows(
        """
        SELECT trace_id, seq, depth, tool, [file.path FOR file IN files IF file.via IN ('tool', 'patch')],
            args ->> ?, root
        FROM tool_calls WHERE trace_id IN (SELECT unnest(?)) ORDER BY trace_id, seq""",
        [f"$.{name}" for name in _TELLING_ARGUMENTS],
        trace_ids,
    ):
        subject = ", ".join(paths or ()) or next(filter(None, arguments or ()), "")
        if root and root != "/":  # each run has a copy of its own
            subject = subject.replace(f"{root}/", "").replace(root, ".")
        calls[trace_id].append(
            ComparedCall(trace_id, seq, " ".join(f"{'subagent: ' * bool(depth)}{tool} {subject}".split()))
        )
    return calls
