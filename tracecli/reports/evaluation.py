"""An evaluation as a report: what each rule found, the traces that need a look, their figures, and a total."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

from replay import Evaluation, TraceResult
from replay.evaluation.tallies import Urgency, rule_counts, sides_of_cases, traces_at, urgencies, urgency
from tracecli.output import tables, terminal, wording
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.reports.base import MOST_LISTED, Check, Report, Status
from tracecli.reports.figures import figure_table
from tracecli.reports.opening import Opening
from tracecli.reports.pass_rates import pass_rate_table
from tracecli.reports.sides import Sides

_MOST_VIOLATIONS = _MOST_UNTESTED = 5
_WHY_UNTESTED = {
    "unrecorded": "this case has no trace; record it",
    "changed": "this prompt has changed; record its cases again",
}
_SHORTEST_TITLE, _USUAL_WIDTH = 30, 120
_FACTS = ("trace_id", "case_path", "agent", "model", "verdict", "ok", "reason")
_FIGURES = ("seconds", "tool_calls", "input_tokens", "output_tokens", "cost")
_MARKS = ("cost_estimated", "unpriced_models")


class EvaluationReport(Report):
    """The report of `trace evaluate`."""

    command = "evaluate"

    def __init__(self, evaluation: Evaluation, everything: bool = False, by: str | None = None) -> None:
        super().__init__(evaluation, everything)
        self._evaluation, self._by = evaluation, by
        self._opening = Opening(evaluation.traces)
        self._ran_on = sides_of_cases(evaluation.traces)
        self._sides = Sides((case_path, driver) for case_path, driver, *_ in self._ran_on)

    def total(self) -> str:
        summary = self._evaluation.summary
        total = f"{count(summary.traces, 'trace')}: {summary.passed:,} passed, {summary.failed:,} failed"
        total += f", {summary.inconclusive:,} inconclusive" if summary.inconclusive else ""
        total += f"; {count(summary.unknown, 'check')} unknown" if summary.unknown else ""
        total += f"; {count(len(untested), 'file')} untested" if (untested := self._evaluation.untested) else ""
        return total + (f" ({summary.undated:,} undated left out)" if summary.undated else "")

    def body(self) -> Iterator[str]:
        evaluation, everything, by = self._evaluation, self.everything, self._by
        opening = list(self._opening_lines()) if len(evaluation.traces) > 1 else []
        yield from opening
        places, left_out = self._listed_places()
        yield from [""] if opening and places else []
        sides = Counter(result.case_path for result in evaluation.cases)
        sides |= Counter(case_path for case_path, *_ in self._ran_on)
        for trace in traces_at(evaluation.traces, places):
            shown = trace if everything else replace(trace, unknown=self._opening.own_unknowns(trace))
            yield from trace_lines(shown, everything, with_side=sides[trace.case_path or ""] > 1, sides=self._sides)
        if left_out:
            yield paint(f"… and {left_out:,} more that need a look; --all lists every trace.", "dim")
        yield from self.untested_lines()
        yield from pass_rate_table(evaluation, everything)
        if (evaluation.traces if by == "trace" else evaluation.groups) and (by or len(evaluation.traces) > 1):
            yield from ("", *([] if by == "trace" else [paint("Means per trace:", "dim")]))
            yield from figure_table(evaluation, by or "both")

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        """A row for each trace, with a column for each rule."""
        rules = sorted({rule for rule, _ in rule_counts(self._evaluation.traces)})
        rows = (
            [
                *(getattr(trace, name) for name in _FACTS),
                "\n".join(map(wording.evidence, trace.violations)),
                *(trace.figures and getattr(trace.figures, name) for name in _FIGURES),
                *map(trace.rules.get, rules),
                *(trace.figures and getattr(trace.figures, name) for name in _MARKS),
                trace.driver,
            ]
            for trace in self._evaluation.traces
        )
        return [*_FACTS, "violations", *_FIGURES, *rules, *_MARKS, "driver"], rows

    def untested_checks(self) -> Iterator[Check]:
        for each in self._evaluation.untested:
            status: Status = "warn" if each.ok else "fail"
            yield Check(status, "untested", each.path, _WHY_UNTESTED[each.why], file=wording.case_file(each.path))

    def untested_lines(self) -> Iterator[str]:
        """A line for each untested file, or of many that fail nothing, for the first few."""
        checks = list(self.untested_checks())
        most = (
            _MOST_UNTESTED if not self.everything and all(check.status == "warn" for check in checks) else len(checks)
        )
        yield from self.listed(checks[:most])
        if more := len(checks[most:]):
            yield paint(f"… and {more:,} more untested; --all lists them.", "dim")

    def checks(self) -> Iterator[Check]:
        yield from self.untested_checks()
        for trace in self._evaluation.traces:
            if not trace.ok:
                check = trace_check(trace, self._sides, "fail", trace.verdict)
            elif trace.verdict != "pass":
                check = trace_check(trace, self._sides, "skip", trace.verdict)
            else:
                check = trace_check(trace, self._sides, *(("warn", "warning") if urgency(trace) else ("pass", "pass")))
            if trace.unknown:
                own = replace(trace, unknown=self._opening.own_unknowns(trace))
                check = replace(check, common={*wording.unknowns(trace)} - {*wording.unknowns(own)})
            yield check

    def markdown_opening(self) -> Iterator[Iterable[str]]:
        columns, rows = self._opening.rule_table()
        if rows:
            yield tables.render("markdown", columns, rows)
        yield from ([tables.code(line)] for line in self._opening.common_gaps())

    def _opening_lines(self) -> Iterator[str]:
        columns, rows = self._opening.rule_table()
        if rows:
            yield from tables.table(columns, rows)
        yield from (paint(safe(line), "dim") for line in self._opening.common_gaps())

    def _listed_places(self) -> tuple[list[int], int]:
        """The traces to list, the most urgent first, and how many more need a look.

        Of too many, only those with something to show are listed, and the newest first among equals.
        """
        levels = urgencies(self._evaluation.traces)
        places = range(len(levels))
        if self.everything or len(levels) <= MOST_LISTED:
            return sorted(places, key=levels.__getitem__, reverse=True), 0
        notable = [place for place in reversed(places) if levels[place] > Urgency.UNJUDGED]
        listed = nlargest(MOST_LISTED, notable, key=levels.__getitem__)
        return listed, len(notable) - len(listed)


def trace_check(trace: TraceResult, sides: Sides, status: Status, label: str) -> Check:
    """A trace as a check. It is named by its case, if it has one, so that CI knows it again in a new recording."""
    faults_first = sorted(trace.violations, key=lambda v: v.expected or v.severity != "error")
    reason = [shorten(trace.reason, wording.LONGEST_MESSAGE)] if trace.reason else []
    details = [*reason, *map(wording.evidence, faults_first), *wording.unknowns(trace)]
    seconds = trace.figures.seconds if trace.figures else None
    if trace.case_path is None:
        return Check(status, label, trace.agent or "traces", trace.trace_id, details, None, seconds, trace.title)
    name, file = sides.name(trace.case_path, trace.driver, trace.agent, trace.model), wording.case_file(trace.case_path)
    return Check(status, label, trace.case_path, name, [*details, f"trace show {trace.trace_id}"], file, seconds)


def trace_lines(trace: TraceResult, everything: bool, *, with_side: bool, sides: Sides | None = None) -> Iterator[str]:
    """A trace's verdict and violations as text.

    `with_side` tells it from the same case's traces on other drivers, agents or models.
    """
    agent = (sides or Sides()).agent(trace.case_path, trace.driver, trace.agent)
    side = paint(safe(f"  {agent or ''} {trace.model or ''}".rstrip()), "dim") if with_side else ""
    label = wording.verdict_label(trace)
    name = f"{safe(trace.trace_id)}  {safe(trace.case_path or trace.agent or '')}".rstrip()
    room = max(_SHORTEST_TITLE, (terminal.width() or _USUAL_WIDTH) - len(f'{trace.verdict}  {name}  ""'))
    title = f'  "{shorten(safe(trace.title), room)}"' if trace.title else ""
    yield f"{label}  {name}{side}{title}"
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
