"""A comparison of two periods as a report: each rule's rate on both sides."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from replay.comparisons.results import ComparedPeriod, PeriodComparison, Rate, RuleComparison
from tracecli.output import rates, tables
from tracecli.output.terminal import count, paint, safe
from tracecli.reports.base import Check, Report, Status

_COLUMNS = ("rule", "A", "rate", "B", "rate", "difference")
_FOOTNOTE = "Traces that violated a rule, of those it judged. In brackets: the 95% interval."


class PeriodReport(Report):
    """The report of `trace compare` for two periods."""

    command = "compare"

    def __init__(self, comparison: PeriodComparison, everything: bool) -> None:
        super().__init__(comparison, everything)
        self._sides = {"A": comparison.a, "B": comparison.b}
        self._rules = sorted(comparison.rules, key=lambda each: (each.p_value is None, each.p_value))

    def total(self) -> str:
        differing = [each for each in self._rules if each.change in ("worse", "better")]
        sure = Counter(each.change for each in differing if not each.could_be_chance)
        told = [f"{sure['worse']:,} worse in B, {sure['better']:,} better"] if sure else []
        if unsure := len(differing) - sure.total():
            told.append(f"{count(unsure, 'other difference' if sure else 'difference')} could be chance")
        return f"{count(len(self._rules), 'rule')}: {'; '.join(told) or 'no difference'}"

    def body(self) -> Iterator[str]:
        yield from (paint(safe(f"{letter}: {_period(side)}"), "dim") for letter, side in self._sides.items())
        yield from ("", *tables.table(_COLUMNS, self._table()), paint(_FOOTNOTE, "dim"))

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        def figures(rate: Rate | None) -> list[float | None]:
            return [rate.judged, rate.violated, rate.rate, *rate.interval] if rate else [None] * 5

        sided = [f"{name}_{side}" for side in "ab" for name in ("judged", "violated", "rate", "low", "high")]
        rows = ([r.rule, r.change, *figures(r.a), *figures(r.b), r.p_value, r.could_be_chance] for r in self._rules)
        return ["rule", "change", *sided, "p_value", "could_be_chance"], rows

    def checks(self) -> Iterator[Check]:
        for each in self._rules:
            status: Status = "known" if each.change in rates.ONE_SIDED else "pass"
            if each.could_be_chance is False:
                status = "good" if each.change == "better" else "warn" if each.ok else "fail"
            sides = " → ".join(f"{side.violated:,}/{side.judged:,}" if side else "none" for side in (each.a, each.b))
            details = [f"violated {sides}: {_difference(each)}"]
            yield Check(status, rates.ONE_SIDED.get(each.change, each.change), each.rule, "rate of violations", details)

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        yield [f"- {letter}: {tables.code(_period(side))}" for letter, side in self._sides.items()]
        yield tables.render("markdown", _COLUMNS, self._table())
        yield [_FOOTNOTE]

    def _table(self) -> Iterator[list[Any]]:
        for each in self._rules:
            yield [tables.Code(each.rule), *_cells(each.a), *_cells(each.b), _difference(each)]


def _period(side: ComparedPeriod) -> str:
    ends = (("from", side.since), ("until", side.until))
    times = " ".join(f"{word} {moment.astimezone():%Y-%m-%d %H:%M}" for word, moment in ends if moment)
    return f"{side.name} ({times}), {count(side.traces, 'trace')}"


def _cells(side: Rate | None) -> list[str | None]:
    if not side:
        return [None, None]
    share = f"{side.rate:.1%}" if 0 < min(side.rate, 1 - side.rate) < 0.1 else f"{side.rate:.0%}"
    return [
        tables.Numeric(f"{side.violated:,}/{side.judged:,}"),
        tables.Numeric(f"{share} ({rates.span(side.interval)})"),
    ]


def _difference(each: RuleComparison) -> str:
    if each.change not in ("worse", "better"):
        return rates.ONE_SIDED.get(each.change, "none")
    return rates.chance(True) if each.could_be_chance else f"{each.change} in B"
