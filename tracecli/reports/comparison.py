"""A comparison as a report: the cases side by side, and where their calls part."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from replay.comparisons.results import CaseComparison, ComparedCall, Comparison, SideSummary, Total
from tracecli.output import costs, rates, tables, wording
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.reports.base import MOST_LISTED, Check, Report, Status
from tracecli.reports.sides import agent_on

_COLUMNS = ("case", "passed A", "B", "cost A", "B", "seconds A", "B", "calls")
_TALLY = ("traces", "passed", "pass_rate", "cost", "seconds")
_MARKS = ("cost_estimated", "unpriced_models")
_LONGEST_PROMPT = 60
_LONGEST_CALL = 160


class ComparisonReport(Report):
    """The report of `trace compare`."""

    command = "compare"

    def __init__(self, comparison: Comparison, everything: bool) -> None:
        super().__init__(comparison, everything)
        self._comparison = comparison
        self._shared = sorted((case for case in comparison.cases if case.a and case.b), key=_urgency)

    def total(self) -> str:
        changes = Counter[str](case.change for case in self._comparison.cases)
        total = f"{count(len(self._shared), 'case')}: {changes['worse']:,} worse in B, {changes['better']:,} better"
        told = [total, *(f"{changes[key]:,} {words}" for key, words in rates.ONE_SIDED.items() if changes[key])]
        if self._comparison.a.pass_rate != self._comparison.b.pass_rate:
            told.append(f"overall, the difference {rates.chance(self._comparison.could_be_chance)}")
        return "; ".join(told)

    def body(self) -> Iterator[str]:
        for letter, side in (("A", self._comparison.a), ("B", self._comparison.b)):
            yield paint(safe(f"{letter}: {side.kind} {side.name}, {count(side.traces, 'trace')}"), "dim")
        yield from ("", *tables.table(_COLUMNS, self._table()))
        yield from (paint(safe(line), "dim") for line in self._footnotes())
        notable = [case for case in self._shared if case.change != "same" or case.first_difference]
        notable += [case for case in self._comparison.cases if case.change in rates.ONE_SIDED and self.everything]
        if notable:
            yield from ("", *self.listed(list(map(_check, notable))))

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        facts = ("case_path", "prompt", "agent", "model", "change")
        columns = [*facts, *(f"{name}_{side}" for name in _TALLY for side in "ab"), "call", "call_a", "call_b"]
        columns += [f"{name}_{side}" for name in _MARKS for side in "ab"] + ["driver"]
        columns += ["low_a", "high_a", "low_b", "high_b", "p_value", "could_be_chance"]
        rows = (
            [
                *(getattr(case, name) for name in facts),
                *(side and getattr(side, name) for name in _TALLY for side in (case.a, case.b)),
                *(
                    (parting.number, parting.a.call, parting.b.call)
                    if (parting := case.first_difference)
                    else [None] * 3
                ),
                *(side and getattr(side, name) for name in _MARKS for side in (case.a, case.b)),
                case.driver,
                *(end for side in (case.a, case.b) for end in (side.interval if side else (None, None))),
                case.p_value,
                case.could_be_chance,
            ]
            for case in self._comparison.cases
        )
        return columns, rows

    def checks(self) -> Iterator[Check]:
        comparison = self._comparison
        yield from map(_check, sorted(comparison.cases, key=_urgency))
        if not (comparison.ok or comparison.errors) and all(case.ok for case in comparison.cases):
            passes = " → ".join(map(_overall, (comparison.a, comparison.b)))
            yield Check("fail", "worse", "all cases", "together", [f"passed {passes}, which {rates.chance(False)}"])

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        a, b = self._comparison.a, self._comparison.b
        yield [f"A is the {a.kind} {tables.code(a.name)}, and B the {b.kind} {tables.code(b.name)}."]
        yield tables.render("markdown", _COLUMNS, self._table())
        yield from ([tables.code(line)] for line in self._footnotes())

    def _footnotes(self) -> Iterator[str]:
        yield "In brackets is a pass rate's 95% interval."
        yield from costs.footnotes([self._comparison.a, self._comparison.b])

    def _table(self) -> Iterator[list[Any]]:
        shown = self._shared[: None if self.everything else 2 * MOST_LISTED]
        for case in shown:
            passes = (side and rates.tally(side.passed, side.traces, side.interval) for side in (case.a, case.b))
            calls = f"differ at {case.first_difference.number}" if case.first_difference else "same"
            name = " ".join(filter(None, (_name(case), _side(case))))
            yield [tables.Code(name), *passes, *_spent(case.a, case.b), calls]
        if more := len(self._shared) - len(shown):
            yield [f"… and {more:,} more", *[None] * (len(_COLUMNS) - 1)]
        a, b = self._comparison.a, self._comparison.b
        yield ["all", _overall(a), _overall(b), *_spent(a, b), None]


def _overall(side: Total) -> str:
    return tables.Numeric(f"{tables.percent(side.pass_rate)} ({rates.span(side.interval)})")


def _urgency(case: CaseComparison) -> tuple[int, bool]:
    return ["worse", "better", "only_a", "only_b", "same"].index(case.change), not case.first_difference


def _name(case: CaseComparison) -> str:
    return case.case_path or (f'"{shorten(case.prompt, _LONGEST_PROMPT)}"' if case.prompt else "these traces")


def _side(case: CaseComparison) -> str:
    return wording.side(agent_on(case.driver, case.agent), case.model)


def _spent(*sides: SideSummary | Total | None) -> Iterator[object]:
    yield from (side and costs.cell(side) for side in sides)
    yield from (side and tables.rounded(side.seconds, 1) for side in sides)


def _check(case: CaseComparison) -> Check:
    statuses: dict[str, Status] = {"worse": "warn" if case.ok else "fail", "better": "good", "same": "pass"}
    details = []
    if case.a and case.b and case.change != "same":
        failures = "; ".join((case.b if case.change == "worse" else case.a).failures)
        passes = f"passed {case.a.passed}/{case.a.traces} → {case.b.passed}/{case.b.traces}"
        passes += f", which {rates.chance(case.could_be_chance)}"
        details.append(
            f"{passes}; {'B' if case.change == 'worse' else 'A'}: {shorten(failures, wording.LONGEST_MESSAGE)}"
        )
    if parting := case.first_difference:
        details += [
            f"call {parting.number} in {letter}: {_call(call)}" for letter, call in (("A", parting.a), ("B", parting.b))
        ]
    label, name = rates.ONE_SIDED.get(case.change, case.change), _side(case)
    return Check(
        statuses.get(case.change, "known"), label, _name(case), name, details, wording.case_file(case.case_path)
    )


def _call(call: ComparedCall) -> str:
    return (
        f"{shorten(call.call, _LONGEST_CALL)} ({call.trace_id} #{call.seq})" if call.call else f"none ({call.trace_id})"
    )
