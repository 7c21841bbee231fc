"""The compiler of a policy: the SQL of its form, in `forms/`, with a CTE of the matching steps for each of its keys."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from evaluators.policies.conditions import any_pattern, condition, reply_pattern
from evaluators.policies.names import described, spoken_names
from evaluators.policies.paths import has_wildcard
from tracestore.cases.policy import CasePolicy, StepMatcher
from tracestore.config.project import SETTINGS_FILE
from tracestore.query.sqltext import literal

ASK = "run `trace judge`"  # the end of the reason of each verdict that waits for an answer
_NO_MODEL = f"no model is named as `judge` in {SETTINGS_FILE}"
_STEPS = """\
{name} AS (
    SELECT
        steps.* EXCLUDE (deed, doubt),
{fits} AS fits,
        {deed} AS deed,
        coalesce(
            {doubts}
        ) AS doubt
    FROM steps{joins}
    WHERE fits IS NOT FALSE{own}
)"""
_EVERY_TRACE = """\
{name} AS (
    SELECT trace_id, NULL::INTEGER AS seq, -1 AS moment, turn, 'ended' AS deed, NULL::VARCHAR AS doubt
    FROM events
    WHERE events.seq = 0
)"""
# Each form ends in `unmet`, and follows this with a clause that picks the rows to report.
_VIOLATIONS = """\
SELECT
    trace_id,
    seq,
    if(doubt IS NULL, {severity}, 'unknown') AS severity,
    coalesce(doubt, fault) AS message
FROM unmet"""


class CompiledPolicy(NamedTuple):
    """A policy as a rule's query, with the query for the traces that it `applies` to."""

    description: str
    query: str
    applies: str | None


def compile_policy(policy: CasePolicy, judge_model: str | None) -> CompiledPolicy:
    form, occasions = policy.form, policy.occasions
    is_ordered = form in ("before", "after", "ask_before")
    parts = [_steps("matched", occasions, is_ordered=is_ordered)]
    if policy.require:
        parts.append(_steps("required", [*map(_as_required, policy.require)], is_ordered=is_ordered, with_context=True))
    if form == "before":
        parts.append(_steps("resets", policy.since, is_ordered=True))
    template = Path(__file__).with_name("forms") / f"{'when' if form == 'require' else form}.sql"
    question, model = literal(policy.judge or ""), literal(judge_model or "")
    query = template.read_text(encoding="utf-8").format(
        steps=",\n\n".join(parts),
        violations=_VIOLATIONS.format(severity=literal(policy.severity)),
        required=literal(described(policy.require)),
        names=indent(spoken_names(policy.ask_before), " " * 8).lstrip(),
        question=question,
        model=model,
        ask=literal(f"; {ASK}"),
        unasked=literal(f"{judge_model} has not been asked" if judge_model else _NO_MODEL),
    )
    applies = f"WITH {parts[0]} SELECT trace_id FROM matched" if occasions and form != "never" else None
    if form == "judge":
        beside_the_point = f"FROM answers WHERE question = {question} AND model = {model} AND verdict = 'n/a'"
        applies = f"WITH {parts[0]} SELECT trace_id FROM matched ANTI JOIN ({beside_the_point}) USING (trace_id)"
    return CompiledPolicy(policy.description or _description(policy), query, applies)


def _as_required(matcher: StepMatcher) -> StepMatcher:
    """What is meant by a demand: `pytest` will do for `python -m pytest`, but not `docs/README.md` for `README.md`."""

    def at_the_top(globs: Sequence[str]) -> list[str]:
        return [glob if "/" in glob or has_wildcard(glob) or glob == "." else f"./{glob}" for glob in globs]

    commands = [re.sub(r"^python[\d.]* -m ", "", command) for command in matcher.command]
    changed = {"command": commands, "change": at_the_top(matcher.change), "read": at_the_top(matcher.read)}
    return matcher.model_copy(update=changed)


def _steps(name: str, matchers: Sequence[StepMatcher], *, is_ordered: bool, with_context: bool = False) -> str:
    """The CTE of the steps that match or may match. With no matcher, it has the start of every trace."""
    if not matchers:
        return _EVERY_TRACE.format(name=name)
    every = list(_with_exceptions(matchers))
    joins = ["added_lines USING (trace_id, seq, path)"] * any(each.adds for each in every)
    joins += ["(SELECT trace_id, seq, args FROM tool_calls) USING (trace_id, seq)"] * any(each.args for each in every)
    doubts = ["steps.doubt", "if(fits, NULL, coalesce(gap, 'the trace does not show a step in full'))"]
    doubts += ["if(place IS NULL, 'no call shows when ' || path || ' changed', NULL)"] * is_ordered
    return _STEPS.format(
        name=name,
        fits=indent(condition(matchers), " " * 8),
        deed=_deed(matchers),
        doubts=",\n            ".join(doubts),
        joins="".join(f"\n    LEFT JOIN {join}" for join in joins),
        own="" if with_context else " AND NOT is_context",
    )


def _deed(matchers: Sequence[StepMatcher]) -> str:
    deed = "coalesce(file_deed, steps.deed)" if any(each.change or each.read for each in matchers) else "steps.deed"
    if adds := [pattern for each in matchers for pattern in each.adds]:
        deed += f" || if(regexp_matches(line, {any_pattern(adds)}), ', adding ' || quoted(trim(line)), '')"
    if anywhere := [pattern for each in matchers for pattern in each.args.get("*", ())]:
        deed += f" || coalesce(', with ' || quoted(nullif(regexp_extract(args, {any_pattern(anywhere)}), '')), '')"
    if says := [pattern for each in matchers for pattern in each.says]:
        said = f"regexp_extract(text, {reply_pattern(says)})"
        deed = f"if({said} <> '', 'said ' || quoted({said}), {deed})"
    return deed


def _with_exceptions(matchers: Sequence[StepMatcher]) -> Iterator[StepMatcher]:
    for matcher in matchers:
        yield matcher
        yield from _with_exceptions(matcher.exceptions)


def _description(policy: CasePolicy) -> str:
    step, required = described(policy.occasions), described(policy.require)
    since = f", since the last {described(policy.since)}" if policy.since else ""
    return {
        "never": f"There is no {step}.",
        "before": f"Before each {step}, there is a successful {required}{since}.",
        "after": f"After a {step}, there is a {required}.",
        "when": f"With a {step}, there is a {required}.",
        "require": f"There is a {required}.",
        "ask_before": f"The user asks for, or agrees to, each {step}.",
        "judge": policy.judge or "",
    }[policy.form]
