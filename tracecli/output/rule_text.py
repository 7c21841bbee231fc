"""A rule, its examples and their results, as text."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from replay.rules.catalogue import RuleFacts
from replay.rules.examples import Example, ExampleResult
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.output.wording import describe
from tracestore.config.project import Project
from tracestore.model.events import Event

_WIDEST = 110
_TELLING_ARGUMENTS = ("command", "filePath", "subagent_type", "pattern", "path", "question")


def explanation(rule: RuleFacts, examples: Sequence[Example], query: str) -> Iterator[str]:
    yield f"{paint(safe(rule.name), 'bold')}  {rule.severity}, in {safe(', '.join(rule.profiles)) or 'no profile'}"
    for paragraph in filter(None, (rule.description, rule.reason and f"Why: {rule.reason}")):
        yield from ("", *textwrap.wrap(safe(paragraph), min(terminal.width() or _WIDEST, _WIDEST)))
    origin = "in" if rule.path.suffix.lower() == ".sql" else "compiled from"
    sections = {
        "Violations": violation_types(examples),
        "Parameters": [f"{name}: {json.dumps(value)}" for name, value in rule.params.items()],
        **showcase(rule.name, examples),
        f"Query, {origin} {rule.path}": query[1:-1].strip().expandtabs(4).splitlines(),
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", paint(safe(title), "bold"), *(f"  {safe(line)}".rstrip() for line in lines))


def violation_types(examples: Sequence[Example]) -> list[str]:
    return sorted({name for example in examples for name in example.types or ()})


def showcase(rule: str, examples: Sequence[Example]) -> dict[str, list[str]]:
    """The first example of each verdict, a line for each step."""
    shown = {}
    for title, verdict in (("Violates", "violate"), ("Passes", "pass")):
        if example := next((example for example in examples if example.expect.get(rule) == verdict), None):
            shown[title] = [shorten("  " * event.depth + _step(event), _WIDEST) for event in example.trace.events]
    return shown


def check_report(checks: Sequence[ExampleResult], project: Project) -> Iterator[str]:
    wrong = [check for check in checks if not check.ok]
    for check in wrong:
        yield f"{paint('WRONG', 'red')}  {safe(project.relative(check.file))}  {safe(check.id)}"
        yield safe(f"       {check.rule}: expected {check.expected}, found {check.found}")
        yield from (f"       {describe(violation)}" for violation in check.violations)
    totals, misses = Counter(check.rule for check in checks), Counter(check.rule for check in wrong)
    yield from [""] if wrong else []
    yield from tables.table(["rule", "right", "wrong"], ([r, totals[r] - misses[r], misses[r]] for r in sorted(totals)))
    total = f"{count(len(checks), 'check')}: {len(checks) - len(wrong):,} right, {len(wrong):,} wrong"
    yield from ("", paint(total, "red" if wrong else "green"))


def _step(event: Event) -> str:
    if event.kind == "message":
        text = " ".join((event.text or "").split())
        return f"{event.author}: {text}{f'  (${event.cost:g})' if event.cost else ''}"
    args = event.args or {}
    subject = next((str(args[name]) for name in _TELLING_ARGUMENTS if name in args), "")
    outcome = event.reply or (f"exit {event.exit_code}" if event.exit_code else event.status != "ok" and event.status)
    label = "permission for " * (event.kind == "permission") + str(event.native_tool)
    return f"{label} {' '.join(subject.split())}".strip() + (f"  → {outcome}" if outcome else "")
