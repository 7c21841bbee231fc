"""The comparison of two periods, rule by rule. Their traces need have no case or prompt in common."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.comparisons.results import Change, ComparedPeriod, FailOn, PeriodComparison, Rate, RuleComparison
from replay.comparisons.sides import KINDS
from replay.evaluation.chance import Count, could_be_chance, exact_test, interval
from replay.evaluation.scorer import score
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import restarting
from tracestore.query.times import parse_moment

_DAY = re.compile(r"\d{4}-\d\d-\d\d|today|yesterday")
_FORMS = "Write each as before:WHEN, after:WHEN, START..END or a day."
_IN_SPAN = "coalesce(started_at >= ${0}::TIMESTAMPTZ, true) AND coalesce(started_at < ${1}::TIMESTAMPTZ, true)"
_SIDE = f"CASE WHEN {_IN_SPAN.format(1, 2)} THEN 0 WHEN {_IN_SPAN.format(3, 4)} THEN 1 END"


class _Span(NamedTuple):
    since: datetime | None
    until: datetime | None


def is_period(word: str) -> bool:
    return _ends(word) is not None


@restarting
def compare_periods(
    words: tuple[str, str],
    store: Store,
    selection: Selection,
    rules: Sequence[str],
    profile: str | None,
    rules_dirs: Sequence[Path],
    fail_on: FailOn,
) -> PeriodComparison:
    if selection.latest:
        raise InputError("--latest would leave too few traces to give a rate.", "Leave it out to compare periods.")
    project = Project.find()
    rulebook, spans = Rulebook.load(project, rules_dirs), _spans(words, project)
    moments = [moment for span in spans for moment in span]
    with read_selected(store.path, selection, project, cache=store.cache) as (snapshot, _, undated):
        undated += snapshot.undated()
        snapshot.keep_where(f"replay_of IS NULL AND started_at IS NOT NULL AND {_SIDE} IS NOT NULL", *moments)
        evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
        score(snapshot, evaluators)
        samples = f"(SELECT trace_id, {_SIDE} AS side FROM scores.trace_verdicts WHERE NOT (is_unused OR set_aside))"
        traces = dict(snapshot.rows(f"SELECT side, count(*) FROM {samples} GROUP BY side", *moments))
        rows = snapshot.rows(
            f"""
            SELECT rule, side, count(*) FILTER (verdict = 'violate'), count(*)
            FROM scores.verdicts JOIN {samples} USING (trace_id)
            WHERE verdict IN ('pass', 'violate') GROUP BY rule, side ORDER BY rule""",
            *moments,
        )
    a, b = (ComparedPeriod("period", words[side], *spans[side], traces.get(side, 0)) for side in (0, 1))
    if empty := next((side for side in (a, b) if not side.traces), None):
        raise InputError(f"None of the selected traces began in {empty.name}.", "`trace stats` shows when they did.")
    counts: dict[str, dict[int, Count]] = {}
    for rule, side, violated, judged in rows:
        counts.setdefault(rule, {})[side] = violated, judged
    compared, errors = _compared(counts, fail_on), evaluators.cases.errors
    if not (errors or any(each.a and each.b for each in compared)):
        raise InputError("No rule could judge traces of both periods.", "`trace evaluate` says why.")
    warnings = [f"Left out {undated:,} of the traces, which have no date."] * bool(undated)
    return PeriodComparison(a, b, compared, warnings, errors, not errors and all(each.ok for each in compared))


def _ends(word: str) -> tuple[str, str] | None:
    """The words for a period's start and end, which are empty where it has none; None if `word` is no period."""
    prefix, colon, rest = word.partition(":")
    if colon and prefix in ("before", "after"):
        return ("", rest) if prefix == "before" else (rest, "")
    if ".." in word and prefix not in KINDS:
        start, _, end = word.partition("..")
        return start, end
    return (word, word) if _DAY.fullmatch(word) else None


def _spans(words: tuple[str, str], project: Project) -> list[_Span]:
    """The time of each period. A day at its end counts whole, except in `before:` or where the other starts."""
    now, ends = datetime.now(UTC), [_ends(word) or ("", "") for word in words]
    spans = []
    for word, (start, end), (other_start, _) in zip(words, ends, ends[::-1], strict=True):
        if not (start or end):
            raise InputError(f"'{word}' is no period, and a period is compared only with another.", _FORMS)
        is_whole = not word.startswith("before:") and (end != other_start or end == start)
        since = parse_moment(start, project.root, now=now) if start else None
        until = parse_moment(end, project.root, end_of_day=is_whole, now=now) if end else None
        if since and until and since >= until:
            raise InputError(f"The period {word} does not end after it starts.", "Put the earlier time first.")
        spans.append(_Span(since, until))
    if not any(one.until and other.since and one.until <= other.since for one, other in (spans, spans[::-1])):
        raise InputError(f"The periods {words[0]} and {words[1]} overlap.", "End one where the other starts.")
    return spans


def _compared(counts: dict[str, dict[int, Count]], fail_on: FailOn) -> list[RuleComparison]:
    tests = {rule: exact_test([(sides[0], sides[1])]) for rule, sides in counts.items() if len(sides) == 2}
    is_chance = dict(zip(tests, could_be_chance(list(tests.values())), strict=True))
    compared = []
    for rule, sides in counts.items():
        a, b = (_rate(*sides[side]) if side in sides else None for side in (0, 1))
        if not (a and b):
            compared.append(RuleComparison(rule, "only_a" if a else "only_b", a, b, None, None, ok=True))
            continue
        change: Change = "same" if a.rate == b.rate else "worse" if b.rate > a.rate else "better"
        ok = fail_on == "never" or change != "worse" or is_chance[rule]
        compared.append(RuleComparison(rule, change, a, b, tests[rule].p_value, is_chance[rule], ok))
    return compared


def _rate(violated: int, judged: int) -> Rate:
    return Rate(judged, violated, violated / judged, interval(violated, judged))
