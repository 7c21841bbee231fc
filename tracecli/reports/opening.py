"""The opening of an evaluation's report: what each rule found, and what could not be told of many traces alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from replay import TraceResult
from replay.evaluation import tallies
from replay.evaluation.results import RULE_VERDICTS
from tracecli.output import tables, wording
from tracecli.output.terminal import count, shorten

_MOST_REASONS = 4
_SEVERITIES = ("error", "warning", "info", "expected")


class Opening:
    """The counts over some traces. All of its text is plain."""

    def __init__(self, traces: Sequence[TraceResult]) -> None:
        self._traces = traces

    def rule_table(self) -> tuple[list[str], list[list[Any]]]:
        """The columns, and a row for each rule. Those that found the worst come first."""
        answers, findings = tallies.rule_counts(self._traces), tallies.finding_counts(self._traces)
        found = {rule: [findings[rule, severity] for severity in _SEVERITIES] for rule, _ in sorted(answers)}
        rows = [
            [tables.Code(rule), _in_words(found[rule]), *(answers[rule, verdict] for verdict in RULE_VERDICTS)]
            for rule in sorted(found, key=found.__getitem__, reverse=True)
        ]
        return ["rule", "found", *RULE_VERDICTS], rows

    def common_gaps(self) -> Iterator[str]:
        """A line for each of the commonest reasons why several traces are inconclusive, or unknown to a rule."""
        reasons = tallies.inconclusive_counts(self._traces)
        for (reason,), number in sorted(reasons.items(), key=lambda item: (-item[1], item[0]))[:_MOST_REASONS]:
            if number > 1:
                yield f"{count(number, 'trace')} inconclusive: {shorten(reason, wording.LONGEST_MESSAGE)}"
        for why, rules in self._common_unknowns.items():
            checks = count(rules.total(), "check")
            yield f"{checks} unknown ({', '.join(sorted(rules))}): {shorten(why, wording.LONGEST_MESSAGE)}"

    def own_unknowns(self, trace: TraceResult) -> dict[str, str]:
        """The unknowns of `trace` that `common_gaps` does not cover."""
        return {rule: why for rule, why in trace.unknown.items() if _general(why) not in self._common_unknowns}

    @cached_property
    def _common_unknowns(self) -> dict[str, Counter[str]]:
        rules: dict[str, Counter[str]] = defaultdict(Counter)
        for (rule, why), number in tallies.unknown_counts(self._traces).items():
            rules[_general(why)][rule] += number
        repeated = (why for why in rules if max(rules[why].values()) > 1)
        return {why: rules[why] for why in sorted(repeated, key=lambda why: (-rules[why].total(), why))[:_MOST_REASONS]}


def _in_words(numbers: list[int]) -> str:
    errors, warnings, infos, expected = numbers
    words = (count(errors, "error"), count(warnings, "warning"), f"{infos:,} info", f"{expected:,} expected")
    return ", ".join(word for word, number in zip(words, numbers, strict=True) if number) or "nothing"


def _general(why: str) -> str:
    """A reason without what differs from trace to trace: the numbers of events, and quotations."""
    return re.sub(r'"[^"]*"', '"…"', re.sub(r"#\d+", "#…", why))
