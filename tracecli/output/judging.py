"""The plan, the progress and the result of `trace judge`, as text."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from replay.judging.plan import TOO_LONG, JudgingPlan
from replay.judging.prompt import SYSTEM
from replay.judging.run import Judging
from replay.judging.transcript import tokens_in
from tracecli.output import tables
from tracecli.output.terminal import count, paint, safe
from tracestore.config.project import SETTINGS_FILE

_MOST_LISTED = 10
_MOST_LOGGED = 20  # lines of progress, where there is no terminal
_VERDICTS = ("pass", "violate", "n/a", "unknown")
_FOR_LONG_TRACES = (
    f"For a trace that is too long, set `context_tokens` under `judge` in {SETTINGS_FILE} to what the model takes, and "
    "`shorten: true` to leave out the middle of long outputs."
)


def forecast_facts(plan: JudgingPlan) -> dict[str, Any]:
    too_long = {question.trace_id for question, answer in plan.known if answer.verdict == "unknown"}
    return {
        "model": plan.model,
        "host": plan.provider.host,
        "traces": plan.traces,
        "questions": len(plan.requests),
        "by_rule": dict(sorted(Counter(request.questions[0].rule for request in plan.requests).items())),
        "likely_tokens": sum(request.tokens + tokens_in(SYSTEM) for request in plan.requests),
        "likely_cost": plan.likely_cost,
        "shortened": sorted(plan.shortened),
        "too_long": sorted(too_long),
    }


def forecast(plan: JudgingPlan) -> Iterator[str]:
    facts = forecast_facts(plan)
    if plan.requests:
        cost = "no price is known" if plan.likely_cost is None else f"likely cost {_dollars(plan.likely_cost)}"
        amount = f"{count(facts['questions'], 'question')} for {plan.model} at {plan.provider.host}"
        yield safe(f"{amount}: about {facts['likely_tokens']:,} tokens, {cost}.")
        yield from (safe(f"  {number:,} for {rule}") for rule, number in facts["by_rule"].items())
    else:
        yield f"There is nothing to ask about {count(plan.traces, 'trace')}."
    if plan.shortened:
        yield f"Long outputs are shortened in {count(len(plan.shortened), 'trace')}."
    if facts["too_long"]:
        yield f"Too long for the model, and not sent: {count(len(facts['too_long']), 'trace')}. {_FOR_LONG_TRACES}"


def teller(tell: Callable[[str], None]) -> Callable[[Judging], None]:
    """A function that tells of progress: of each answer on a terminal, and elsewhere of a few."""

    def changed(judging: Judging) -> None:
        done = len(judging.answers)
        if sys.stderr.isatty() or done % -(-judging.questions // _MOST_LOGGED) == 0:
            cost = "" if judging.cost is None else f", {_dollars(judging.cost)}"
            tell(f"Answered {done:,} of {judging.questions:,}{cost}")

    return changed


def outcome(judging: Judging) -> Iterator[str]:
    if not judging.questions:
        yield "There is nothing to ask: no judged policy or unclear reply lacks an answer."
        return
    counts = Counter((each.rule, each.verdict) for each in judging.answers)
    rows = [[rule, *(counts[rule, verdict] for verdict in _VERDICTS)] for rule in sorted({rule for rule, _ in counts})]
    yield from tables.table(["asked for", *_VERDICTS], rows) if rows else ()
    bad = sorted((each for each in judging.answers if each.verdict == "unknown"), key=lambda a: (a.trace_id, a.rule))
    for each in bad[:_MOST_LISTED]:
        yield paint("unknown", "yellow") + safe(f"  {each.trace_id}  {each.rule}: {each.reason}")
    if more := len(bad[_MOST_LISTED:]):
        yield paint(f"… and {more:,} more; --format json lists them.", "dim")
    if any(each.reason.startswith(TOO_LONG) for each in bad):
        yield _FOR_LONG_TRACES
    total = f"{count(judging.questions, 'question')}: {len(judging.answers) - len(bad):,} answered"
    total += f", {len(bad):,} unknown and to be asked again" if bad else ""
    total += f", {judging.unasked:,} not asked" if judging.unasked else ""
    tokens = f"{judging.input_tokens:,} tokens in, {judging.output_tokens:,} out"
    cost = "no price is known" if judging.cost is None else _dollars(judging.cost)
    yield f"{total}. {count(judging.requests, 'request')}: {tokens}, {cost}."


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"
