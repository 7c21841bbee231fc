"""Prints, as the table in docs/built-in-rules.md, how often the rules agree with the held-out sessions' labels."""

from collections import Counter
from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from replay.rules.examples import ExampleResult, choose, run_examples
from tracestore.config.project import Project, Settings

_SESSIONS = Path(__file__).parent / "sessions"


def table() -> str:
    project = Project(_SESSIONS, Settings())
    rulebook = Rulebook.load(project)
    sets = {
        file.stem: run_examples(choose([str(file)], rulebook), project, rulebook)
        for file in sorted(_SESSIONS.glob("held-out/*.jsonl"))
    }
    rules = sorted({check.rule for checks in sets.values() for check in checks})
    rows = [["Rule", *sets], ["---"] * (len(sets) + 1)]
    rows += (
        [f"`{rule}`", *(_score([c for c in checks if c.rule == rule]) for checks in sets.values())] for rule in rules
    )
    rows.append(["All", *(f"**{_score(checks)}, {_share(checks):.1%}**" for checks in sets.values())])
    misses = [Counter(check.expected for check in checks if not check.ok) for checks in sets.values()]
    labels = [Counter(check.expected for check in checks) for checks in sets.values()]
    for title, label in (("False alarms", "pass"), ("Violations missed", "violate")):
        rows.append(
            [title, *(f"{wrong[label]} of {total[label]}" for wrong, total in zip(misses, labels, strict=True))]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _score(checks: list[ExampleResult]) -> str:
    return f"{sum(check.ok for check in checks)} of {len(checks)}" if checks else ""


def _share(checks: list[ExampleResult]) -> float:
    return sum(check.ok for check in checks) / len(checks)


if __name__ == "__main__":
    print(table())
