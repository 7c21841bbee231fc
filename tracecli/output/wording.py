"""The wording of verdicts and violations in reports. What has colours is safe for a terminal; the rest is plain."""

import re
from collections.abc import Iterator

from replay.evaluation.results import TraceResult, Violation, violation_name
from replay.evaluation.tallies import Urgency, urgency
from tracecli.output.terminal import paint, safe, shorten

LONGEST_MESSAGE = 300
_VERDICT_STYLES = {"fail": "red", "inconclusive": "yellow", "pass": "green"}
_SEVERITY_STYLES = {"error": "red", "warning": "yellow", "info": "cyan", "expected": "dim"}


def verdict_label(result: TraceResult) -> str:
    """The word that heads a trace. One that passed with findings is headed by the worst of them."""
    if result.verdict == "pass" and (level := urgency(result)):
        return paint("WARN", "yellow") if level == Urgency.WARNING else paint("INFO", "cyan")
    return paint(result.verdict.upper(), _VERDICT_STYLES[result.verdict])


def describe(violation: Violation) -> str:
    severity, _, rest = _plain(violation).partition(" ")
    return f"{paint(severity, _SEVERITY_STYLES[severity])} {safe(rest)}"


def place(violation: Violation) -> str:
    return "" if violation.seq is None else f"#{violation.seq} "


def evidence(violation: Violation) -> str:
    return place(violation) + _plain(violation)


def unknown_lines(result: TraceResult) -> Iterator[str]:
    return (paint(safe(line), "dim") for line in unknowns(result))


def unknowns(result: TraceResult) -> Iterator[str]:
    for why in dict.fromkeys(result.unknown.values()):
        if why != result.reason:
            rules = ", ".join(rule for rule, reason in result.unknown.items() if reason == why)
            yield f"unknown {rules}: {shorten(why, LONGEST_MESSAGE)}"


def right_answer(label: str, labelled_by: str | None, note: str | None) -> str:
    if labelled_by == "case":
        return f"its case expects {'a' if label == 'violate' else 'no'} violation {note or ''}".rstrip()
    return f"labelled {label}{f': {shorten(note, LONGEST_MESSAGE)}' if note else ''}"


def trace_name(trace_id: str, case_path: str | None) -> str:
    return f"{trace_id}  {case_path}" if case_path else trace_id


def side(agent: str | None, model: str | None, variant: str | None = None) -> str:
    return " on ".join(filter(None, (agent, model))) + (f" ({variant})" if variant else "")


def case_file(case_path: str | None) -> str | None:
    """The file of a case, without the `#id`; None if it lies outside the project."""
    return re.sub(r"(?i)(\.ya?ml|\.json)#.*", r"\1", case_path) if case_path and case_path[0] != "/" else None


def _plain(violation: Violation) -> str:
    severity = "expected" if violation.expected else violation.severity
    return f"{severity} {violation_name(violation)}: {shorten(violation.message, LONGEST_MESSAGE)}"
