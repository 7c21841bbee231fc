"""An evaluation as a short report: what needs a look, a count for each rule, and a total."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from replay import Evaluation, TraceResult, Violation
from replay.results import RULE_VERDICTS
from tracecli import tables, terminal
from tracecli.figures import figure_table
from tracecli.pass_rates import pass_rate_table
from tracecli.terminal import count, paint, safe, shorten
from tracestore import Store

_MOST_TRACES = 25
_MOST_VIOLATIONS = 5
_MOST_WARNINGS = 5
_LONGEST_MESSAGE = 300
_VERDICT_STYLES = {"fail": "red", "inconclusive": "yellow", "pass": "green"}
_SEVERITY_STYLES = {"error": "red", "warning": "yellow", "info": "cyan"}


def print_report(
    evaluation: Evaluation, style: str, store: Store, *, everything: bool = False, by: str | None = None
) -> int:
    """Returns the exit status."""
    if style == "oac":
        from replay.oac import latest_json

        terminal.emit([tables.to_json(latest_json(evaluation, store), indent=2)])
    else:
        terminal.emit([tables.to_json(evaluation, indent=2)] if style == "json" else _lines(evaluation, everything, by))
    shown = evaluation.warnings[: None if everything else _MOST_WARNINGS]
    for warning in shown:
        terminal.warn(warning)
    if more := len(evaluation.warnings) - len(shown):
        terminal.note(f"… and {count(more, 'more warning')}; `trace evaluate --all` lists them.")
    for error in evaluation.errors:
        terminal.complain(error)
    return 2 if evaluation.errors else 0 if evaluation.ok else 1


def verdict_label(result: TraceResult) -> str:
    return paint(result.verdict.upper(), _VERDICT_STYLES[result.verdict])


def describe(violation: Violation) -> str:
    severity = (
        paint("expected", "dim")
        if violation.expected
        else paint(violation.severity, _SEVERITY_STYLES[violation.severity])
    )
    name = violation.rule if violation.type == violation.rule else f"{violation.rule}/{violation.type}"
    return f"{severity} {safe(name)}: {shorten(safe(violation.message), _LONGEST_MESSAGE)}"


def unknown_lines(result: TraceResult) -> Iterator[str]:
    for why in dict.fromkeys(result.unknown.values()):
        if why != result.reason:
            rules = ", ".join(rule for rule, reason in result.unknown.items() if reason == why)
            yield paint(f"unknown {safe(rules)}: {shorten(safe(why), _LONGEST_MESSAGE)}", "dim")


def _lines(evaluation: Evaluation, everything: bool, by: str | None) -> Iterator[str]:
    traces, summary = evaluation.traces, evaluation.summary
    left_out = 0
    if not everything and len(traces) > _MOST_TRACES:
        notable = sorted((t for t in reversed(traces) if _urgency(t)), key=_urgency, reverse=True)
        traces, left_out = notable[:_MOST_TRACES], len(notable) - _MOST_TRACES
    sides = Counter(result.case_path for result in evaluation.cases)
    for trace in traces:
        yield from _trace_lines(trace, everything, with_side=sides[trace.case_path or ""] > 1)
    if left_out > 0:
        yield paint(f"… and {left_out:,} more that need a look; --all lists every trace.", "dim")

    by_rule: dict[str, Counter[str]] = defaultdict(Counter)
    for trace in evaluation.traces:
        for rule, verdict in trace.rules.items():
            by_rule[rule][verdict] += 1
    if len(evaluation.traces) > 1 and by_rule:
        yield from [""] if traces else []
        rows = ([rule, *(by_rule[rule][verdict] for verdict in RULE_VERDICTS)] for rule in sorted(by_rule))
        yield from tables.table(["rule", *RULE_VERDICTS], rows)
    yield from pass_rate_table(evaluation, everything)
    if evaluation.groups and (by or len(evaluation.traces) > 1):
        yield from ("", *([] if by == "trace" else [paint("Means per trace:", "dim")]))
        yield from figure_table(evaluation, by or "both")

    total = f"{count(summary.traces, 'trace')}: {summary.passed:,} passed, {summary.failed:,} failed"
    total += f", {summary.inconclusive:,} inconclusive" if summary.inconclusive else ""
    total += f"; {count(summary.unknown, 'check')} unknown" if summary.unknown else ""
    total += f" ({summary.undated:,} undated left out)" if summary.undated else ""
    yield from [""] if evaluation.traces else []
    yield paint(total, "green" if evaluation.ok else "red")


def _urgency(trace: TraceResult) -> int:
    """Zero for a trace that needs no look."""
    if trace.verdict == "pass":
        return int(any(not violation.expected for violation in trace.violations))
    return 4 if trace.verdict == "fail" else 3 if trace.case_path else 2


def _trace_lines(trace: TraceResult, everything: bool, *, with_side: bool) -> Iterator[str]:
    """`with_side` tells it from the same case's traces on other agents or models."""
    side = paint(safe(f"  {trace.agent or ''} {trace.model or ''}".rstrip()), "dim") if with_side else ""
    yield f"{verdict_label(trace)}  {safe(trace.trace_id)}  {safe(trace.case_path or trace.agent or '')}{side}".rstrip()
    if trace.reason:
        yield f"      {shorten(safe(trace.reason), _LONGEST_MESSAGE)}"
    shown = trace.violations
    if not everything and len(shown) > _MOST_VIOLATIONS:
        firsts = {violation.rule: violation for violation in reversed(shown)}
        ranked = sorted(shown, key=lambda v: (v.expected or v.severity != "error", v is not firsts[v.rule]))
        shown = sorted(ranked[:_MOST_VIOLATIONS], key=shown.index)
    for violation in shown:
        yield f"      {'' if violation.seq is None else f'#{violation.seq} '}{describe(violation)}"
    if more := len(trace.violations) - len(shown):
        yield paint(f"      … and {more:,} more: trace show {safe(trace.trace_id)}", "dim")
    yield from (f"      {line}" for line in unknown_lines(trace))
