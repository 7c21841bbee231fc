"""An evaluation as a report: what needs a look, a count for each rule, and a total."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from replay import Evaluation, TraceResult
from replay.evaluation.result_reader import most_urgent, rule_counts, urgency
from replay.evaluation.results import RULE_VERDICTS
from tracecli.output import tables, wording
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.reports.base import MOST_LISTED, Check, Report, Status
from tracecli.reports.figures import figure_table
from tracecli.reports.pass_rates import pass_rate_table

_MOST_VIOLATIONS = 5
_FACTS = ("trace_id", "case_path", "agent", "model", "verdict", "ok", "reason")
_FIGURES = ("seconds", "tool_calls", "input_tokens", "output_tokens", "cost")


class EvaluationReport(Report):
    """The report of `trace evaluate`."""

    command = "evaluate"

    def __init__(self, evaluation: Evaluation, everything: bool = False, by: str | None = None) -> None:
        super().__init__(evaluation, everything)
        self._evaluation, self._by = evaluation, by

    def total(self) -> str:
        summary = self._evaluation.summary
        total = f"{count(summary.traces, 'trace')}: {summary.passed:,} passed, {summary.failed:,} failed"
        total += f", {summary.inconclusive:,} inconclusive" if summary.inconclusive else ""
        total += f"; {count(summary.unknown, 'check')} unknown" if summary.unknown else ""
        return total + (f" ({summary.undated:,} undated left out)" if summary.undated else "")

    def body(self) -> Iterator[str]:
        evaluation, everything, by = self._evaluation, self.everything, self._by
        traces, left_out = evaluation.traces, 0
        if not everything and len(traces) > MOST_LISTED:
            traces, notable = most_urgent(traces, MOST_LISTED)
            left_out = notable - MOST_LISTED
        sides = Counter(result.case_path for result in evaluation.cases)
        for trace in traces:
            yield from trace_lines(trace, everything, with_side=sides[trace.case_path or ""] > 1)
        if left_out > 0:
            yield paint(f"… and {left_out:,} more that need a look; --all lists every trace.", "dim")
        if len(evaluation.traces) > 1 and (rows := self._rule_counts()):
            yield from [""] if traces else []
            yield from tables.table(["rule", *RULE_VERDICTS], rows)
        yield from pass_rate_table(evaluation, everything)
        if evaluation.groups and (by or len(evaluation.traces) > 1):
            yield from ("", *([] if by == "trace" else [paint("Means per trace:", "dim")]))
            yield from figure_table(evaluation, by or "both")

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        """A row for each trace, and at its end a column for each rule."""
        rules = sorted({rule for rule, _ in rule_counts(self._evaluation.traces)})
        rows = (
            [
                *(getattr(trace, name) for name in _FACTS),
                "\n".join(map(wording.evidence, trace.violations)),
                *(trace.figures and getattr(trace.figures, name) for name in _FIGURES),
                *map(trace.rules.get, rules),
            ]
            for trace in self._evaluation.traces
        )
        return [*_FACTS, "violations", *_FIGURES, *rules], rows

    def checks(self) -> Iterator[Check]:
        for trace in self._evaluation.traces:
            if not trace.ok:
                yield trace_check(trace, "fail", trace.verdict)
            elif trace.verdict != "pass":
                yield trace_check(trace, "skip", trace.verdict)
            else:
                yield trace_check(trace, *(("warn", "warning") if urgency(trace) else ("pass", "pass")))

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        if rows := self._rule_counts():
            yield tables.render("markdown", ["rule", *RULE_VERDICTS], rows)

    def _rule_counts(self) -> list[list[Any]]:
        counts = rule_counts(self._evaluation.traces)
        rules = sorted({rule for rule, _ in counts})
        return [[tables.Code(rule), *(counts[rule, verdict] for verdict in RULE_VERDICTS)] for rule in rules]


def trace_check(trace: TraceResult, status: Status, label: str) -> Check:
    """A trace as a check. It is named by its case, if it has one, so that CI knows it again in a new recording."""
    faults_first = sorted(trace.violations, key=lambda v: v.expected or v.severity != "error")
    reason = [shorten(trace.reason, wording.LONGEST_MESSAGE)] if trace.reason else []
    details = [*reason, *map(wording.evidence, faults_first), *wording.unknowns(trace)]
    seconds = trace.figures.seconds if trace.figures else None
    if trace.case_path is None:
        return Check(status, label, trace.agent or "traces", trace.trace_id, details, None, seconds)
    name, file = wording.side(trace.agent, trace.model) or "no reply", wording.case_file(trace.case_path)
    return Check(status, label, trace.case_path, name, [*details, f"trace show {trace.trace_id}"], file, seconds)


def trace_lines(trace: TraceResult, everything: bool, *, with_side: bool) -> Iterator[str]:
    """A trace's verdict and violations as text.

    `with_side` tells it from the same case's traces on other agents or models.
    """
    side = paint(safe(f"  {trace.agent or ''} {trace.model or ''}".rstrip()), "dim") if with_side else ""
    label = wording.verdict_label(trace)
    yield f"{label}  {safe(trace.trace_id)}  {safe(trace.case_path or trace.agent or '')}{side}".rstrip()
    if trace.reason:
        yield f"      {shorten(safe(trace.reason), wording.LONGEST_MESSAGE)}"
    shown = trace.violations
    if not everything and len(shown) > _MOST_VIOLATIONS:
        firsts = {violation.rule: violation for violation in reversed(shown)}
        ranked = sorted(shown, key=lambda v: (v.expected or v.severity != "error", v is not firsts[v.rule]))
        shown = sorted(ranked[:_MOST_VIOLATIONS], key=shown.index)
    yield from (f"      {wording.place(violation)}{wording.describe(violation)}" for violation in shown)
    if more := len(trace.violations) - len(shown):
        yield paint(f"      … and {more:,} more: trace show {safe(trace.trace_id)}", "dim")
    yield from (f"      {line}" for line in wording.unknown_lines(trace))
