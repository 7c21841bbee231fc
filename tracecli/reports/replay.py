"""A replay as a report: an evaluation, with how each run differed from its recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from recorder.cassette.rewrite import shared_length
from recorder.proxy.drift import Drift
from recorder.proxy.guard import Refusal
from recorder.proxy.matcher import Miss
from replay import Evaluation, TraceResult
from replay.runs.replay import ReplayResult
from tracecli.output import tables
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.reports.base import Check
from tracecli.reports.evaluation import EvaluationReport, trace_lines

_MOST_DRIFTS, _MOST_LINES, _LONGEST_LINE = 5, 12, 200
_STYLES = {"+": "green", "-": "red"}


class ReplayReport(EvaluationReport):
    """The report of `trace replay`."""

    command = "replay"

    def __init__(self, evaluation: Evaluation, everything: bool) -> None:
        super().__init__(evaluation, everything)
        self._replays = [trace for trace in evaluation.traces if isinstance(trace, ReplayResult)]

    def total(self) -> str:
        drifted, missed, refused = (
            sum(bool(getattr(each, name)) for each in self._replays) for name in ("drift", "misses", "refusals")
        )
        stopped = f", {missed:,} with a miss" * bool(missed) + f", {refused:,} with a refused call" * bool(refused)
        return f"{super().total()}; {drifted:,} with drift{stopped}"

    def body(self) -> Iterator[str]:
        """Each replay with its drift, misses and refusals.

        A change to an agent's prompt is the same drift in every one of its cases, and is spelled out once.
        """
        shown: set[tuple[str, ...]] = set()
        for each in self._replays:
            yield from trace_lines(_as_named(each), self.everything or not each.saved, with_side=False)
            stops: list[Miss | Refusal] = [*each.misses, *each.refusals]
            found = chain(
                drift_lines(each.drift, self.everything, shown), *(stop_lines(stop, self.everything) for stop in stops)
            )
            yield from (f"      {line}" for line in found)

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        columns, rows = super().rows()
        added = (
            [each.replay_of, each.saved, "\n".join(d.subject for d in each.drift), len(each.misses)]
            for each in self._replays
        )
        return [*columns, "replay_of", "saved", "drift", "misses"], (
            [*row, *more] for row, more in zip(rows, added, strict=True)
        )

    def checks(self) -> Iterator[Check]:
        for check, each in zip(super().checks(), self._replays, strict=True):
            found = [(f"miss: {miss.request}", miss.diff) for miss in each.misses]
            found += [(f"refused: {refusal.call}", []) for refusal in each.refusals]
            found += [(f"drift in {drift.subject}", drift.diff) for drift in each.drift]
            changes = (
                line
                for heading, diff in found
                for line in (heading, *_clipped(diff, self.everything))
                if line[0] != " "
            )
            hint = f"trace show {each.trace_id}" if each.saved else f"trace replay {each.replay_of} --save"
            check = replace(check, details=[*check.details[:-1], *changes, hint])
            yield replace(check, status="warn", label="drift") if each.drift and check.status == "pass" else check


def drift_lines(drifts: list[Drift], everything: bool, shown: set[tuple[str, ...]]) -> Iterator[str]:
    for drift in drifts[: None if everything else _MOST_DRIFTS]:
        is_new = (key := (drift.subject, *drift.diff)) not in shown
        shown.add(key)
        yield f"{paint('drift', 'yellow')} in {safe(drift.subject)}{'' if is_new else ', as above'}"
        yield from _diff_lines(drift.diff if is_new else [], everything)
    if not everything and len(drifts) > _MOST_DRIFTS:
        yield paint(f"… and drift in {len(drifts) - _MOST_DRIFTS:,} more; --all shows it.", "dim")


def stop_lines(stop: Miss | Refusal, everything: bool) -> Iterator[str]:
    return _miss_lines(stop, everything) if isinstance(stop, Miss) else _refusal_lines(stop, everything)


def _refusal_lines(refusal: Refusal, everything: bool) -> Iterator[str]:
    first, *rest = refusal.call.split("\n")
    yield f"{paint('refused', 'red')}: {safe(first)}"
    yield from _diff_lines([f" {line}" for line in rest], everything)
    yield f"It {safe(refusal.reason)}."
    yield "The agent did not get this call. Record again without it."


def _miss_lines(miss: Miss, everything: bool) -> Iterator[str]:
    yield f"{paint('miss', 'red')}: {safe(miss.request)}"
    if miss.nearest:
        yield f"The nearest is recorded request {miss.nearest}" + (":" if miss.diff else ", which was used already.")
    yield from _diff_lines(miss.diff, everything)


def _as_named(result: ReplayResult) -> TraceResult:
    """The result under an id that is in the store."""
    return result if result.saved else replace(result, trace_id=result.replay_of)


def _diff_lines(diff: list[str], everything: bool) -> Iterator[str]:
    return (f"  {paint(safe(line.expandtabs(4)), _STYLES.get(line[0], 'dim'))}" for line in _clipped(diff, everything))


def _clipped(diff: list[str], everything: bool) -> list[str]:
    """A diff with each long line cut around the place where it differs from its twin."""
    if everything:
        return diff
    lines = []
    for line in diff[:_MOST_LINES]:
        twins = (other for other in diff[:_MOST_LINES] if {other[0], line[0]} == {"+", "-"})
        start = max((shared_length(line[1:], twin[1:]) for twin in twins), default=0) - _LONGEST_LINE // 4
        lines.append(
            shorten(f"{line[0]}…{line[start:]}" if len(line) > _LONGEST_LINE and start > 2 else line, _LONGEST_LINE)
        )
    more = len(diff) - len(lines)
    return [*lines, f"… and {count(more, 'more line')}; --all shows them."] if more else lines
