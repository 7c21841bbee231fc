"""The rules' precision and recall as a report, with each wrong answer and each rule that never fired."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from typing import Any

from replay.rules.accuracy import Accuracy, Mistake, RuleAccuracy
from tracecli.output import tables, wording
from tracecli.output.terminal import count, shorten
from tracecli.reports.base import Check, Report

_COLUMNS = ("rule", "applied", "fired", "labelled", "false alarms", "missed", "precision", "recall")


class AccuracyReport(Report):
    """The report of `trace rules score`."""

    command = "rules score"

    def __init__(self, accuracy: Accuracy, everything: bool) -> None:
        super().__init__(accuracy, everything)
        self._accuracy = accuracy

    def total(self) -> str:
        accuracy = self._accuracy
        labelled = sum(each.labelled for each in accuracy.rules)
        total = f"{count(accuracy.traces, 'trace')}, {count(labelled, 'label')}: {len(accuracy.mistakes):,} wrong"
        return total + (f"; {count(len(accuracy.never_fired), 'rule')} never fired" if accuracy.never_fired else "")

    def body(self) -> Iterator[str]:
        if self._accuracy.mistakes:
            yield from (*self.listed(list(map(_mistake_check, self._accuracy.mistakes))), "")
        yield from tables.table(_COLUMNS, self._table())
        if silent := self._silent():
            yield from ("", *self.listed(silent))

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        return [field.name for field in fields(RuleAccuracy)], map(astuple, self._accuracy.rules)

    def checks(self) -> list[Check]:
        return [*map(_mistake_check, self._accuracy.mistakes), *self._silent()]

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        yield tables.render("markdown", _COLUMNS, self._table())

    def _table(self) -> Iterator[list[Any]]:
        for each in self._accuracy.rules:
            shares = map(tables.percent, (each.precision, each.recall))
            wrong = (each.false_positives, each.false_negatives) if each.labelled else (None, None)
            yield [tables.Code(each.rule), each.applied, each.fired, each.labelled, *wrong, *shares]

    def _silent(self) -> list[Check]:
        return [
            Check("warn", "never fired", each.rule, _reach(each)) for each in self._accuracy.rules if not each.fired
        ]


def _reach(grade: RuleAccuracy) -> str:
    if grade.applied:
        return f"though it applied to {count(grade.applied, 'trace')}"
    return "and applied to no trace" if grade.judged else "and judges none of these agents"


def _mistake_check(mistake: Mistake) -> Check:
    label = "missed" if mistake.label == "violate" else "false alarm"
    said = ": ".join(filter(None, (f"the rule says {mistake.verdict}", mistake.message)))
    details = [
        wording.right_answer(mistake.label, mistake.labelled_by, mistake.note),
        shorten(said, wording.LONGEST_MESSAGE),
    ]
    name = wording.trace_name(mistake.trace_id, mistake.case_path)
    return Check("warn", label, mistake.rule, name, details, wording.case_file(mistake.case_path))
