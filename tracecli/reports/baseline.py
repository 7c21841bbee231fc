"""An evaluation against a baseline as a report: only what differs."""

from collections.abc import Iterable, Iterator
from itertools import chain

from replay import Baseline, BaselineChange, Evaluation
from replay.evaluation.results import violation_name
from tracecli.output import wording
from tracecli.output.terminal import count, paint
from tracecli.reports.base import Check, Status
from tracecli.reports.evaluation import EvaluationReport, trace_check


class BaselineReport(EvaluationReport):
    """The report of `trace evaluate --baseline`."""

    def __init__(self, evaluation: Evaluation, baseline: Baseline, everything: bool) -> None:
        super().__init__(evaluation, everything)
        self.baseline = baseline
        self._traces = {trace.trace_id: trace for trace in evaluation.traces}

    def total(self) -> str:
        baseline = self.baseline
        kinds = [_kind(change) for change in baseline.changes]
        counts = {kind: kinds.count(kind) for kind in ("changed", "new", "gone")}
        counts |= {"not selected": baseline.unselected}
        parts = [f"{baseline.unchanged:,} unchanged", *(f"{n:,} {kind}" for kind, n in counts.items() if n)]
        earlier = f" ({count(len(baseline.superseded), 'earlier trace')} not compared)" if baseline.superseded else ""
        return f"{super().total()}. Baseline{' updated' * baseline.updated}: {', '.join(parts)}{earlier}"

    def body(self) -> Iterator[str]:
        changes = self.baseline.changes
        if self.baseline.updated:  # the first time, all are new
            changes = [change for change in changes if change.old or change.new != "pass"]
        yield from self.listed([self.check(change) for change in sorted(changes, key=lambda change: change.ok)])
        yield from self.untested_lines()
        if (changes or self._evaluation.untested) and not self.baseline.updated:
            yield paint("If that is right, --update-baseline accepts it.", "dim")

    def rows(self) -> tuple[list[str], Iterator[list[object]]]:
        """A row for each trace and each entry that has gone, with a last column that says how it differs."""
        columns, rows = super().rows()
        kinds = {trace_id: _kind(change) for change in self.baseline.changes for trace_id in change.trace_ids}
        kinds |= dict.fromkeys(self.baseline.superseded, "superseded")
        gone = (
            ([change.trace_id, change.case_path, change.agent, change.model, None, change.ok], change.driver)
            for change in self.baseline.changes
            if not change.new
        )
        return [*columns, "baseline"], chain(
            ([*row, kinds.get(row[0])] for row in rows),
            ([*row, *[None] * (len(columns) - len(row) - 1), driver, "gone"] for row, driver in gone),
        )

    def checks(self) -> Iterator[Check]:
        """The changes, and then the other traces. A failure that the baseline knows is skipped."""
        yield from map(self.check, self.baseline.changes)
        yield from self.untested_checks()
        changed = {trace_id for change in self.baseline.changes for trace_id in change.trace_ids}
        left_out = changed | set(self.baseline.superseded)
        for trace in self._evaluation.traces:
            if trace.trace_id not in left_out:
                status: Status = "pass" if trace.verdict == "pass" else "known"
                yield trace_check(trace, self._sides, status, f"known {trace.verdict}")

    def markdown_opening(self) -> Iterator[Iterable[str]]:
        return iter(())  # the changes are the news

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        return super().markdown_opening()

    def check(self, change: BaselineChange) -> Check:
        traces = [self._traces[trace_id] for trace_id in change.trace_ids]
        found = {violation_name(v): v for trace in reversed(traces) for v in reversed(trace.violations)}
        worst = next((trace for trace in traces if trace.verdict == change.new), None)
        details = [
            *([_verdicts(change, worst.reason if worst else None)] if change.old != change.new else []),
            *(f"+ {wording.evidence(found[name]) if name in found else name}" for name in change.appeared),
            *(f"- {name}" for name in change.vanished),
            *([f"trace show {worst.trace_id}"] if worst and change.case_path else []),
        ]
        group = change.case_path or (worst and worst.agent) or "traces"
        side = change.driver, change.agent, change.model, change.prompt_variant
        name = change.trace_id or self._sides.name(change.case_path, *side)
        file = wording.case_file(change.case_path)
        return Check("warn" if change.ok else "fail", _kind(change), group, name, details, file)


def _kind(change: BaselineChange) -> str:
    return "changed" if change.old and change.new else "new" if change.new else "gone"


def _verdicts(change: BaselineChange, reason: str | None) -> str:
    if not change.new:
        return f"was {change.old}; the store has no trace of it"
    return ": ".join(filter(None, (" → ".join(filter(None, (change.old, change.new))), reason)))
