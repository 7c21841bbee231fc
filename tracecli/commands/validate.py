"""The `trace validate` command."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, paint, safe
from tracestore.errors import InputError

if TYPE_CHECKING:
    from replay.cases.validation import Validation

_MOST_ALIKE = 3
_NOUNS = {"case": "case file", "policies": "policy file"}
_PLACED = re.compile(r"(?s)(?:(.+?:\d+): )?(.*)")
_DETAILS = re.compile(r"'[^']*'|\S*/\S*|\d+| for .*")  # in which warnings of one kind differ


def validate(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="PATH", help="Cases, policies, configs, suites or folders. Default: evals/."),
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 for a warning.")] = False,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of a case file instead.")] = False,
    policy_schema: Annotated[
        bool, Option("--policy-schema", help="Print the JSON Schema of evals/policies.yaml instead.")
    ] = False,
    everything: options.Everything = False,
    style: options.ReportFormat = "text",
) -> None:
    """Check case files and policies without running them."""
    from evaluators.rulebook import policy_files
    from replay.cases import validation
    from tracestore.config.project import Project

    if schema and policy_schema:
        raise InputError("--schema and --policy-schema each print one document.", "Give one of them.")
    if schema or policy_schema:
        terminal.emit([tables.to_json(validation.case_schema() if schema else policy_files.policy_schema(), indent=2)])
        return
    found = validation.validate(paths or [], Project.find())
    ok = not (any(file.errors or (strict and file.warnings) for file in found.files) or (strict and found.warnings))
    terminal.emit([tables.to_json(found, indent=2)] if style == "json" else _lines(found, ok, everything))
    raise Exit(0 if ok else 1)


def _lines(found: "Validation", ok: bool, everything: bool) -> Iterator[str]:
    """The report as text.

    Errors come last, where they are seen. A broken config is named once, not for each of its cases.
    """
    warnings = dict.fromkeys([*found.warnings, *(warning for file in found.files for warning in file.warnings)])
    errors = dict.fromkeys(error for file in found.files for error in file.errors)
    yield from map(_warning, warnings) if everything else _grouped(warnings)
    yield from (paint("error: ", "red") + safe(error) for error in errors)
    yield from [""] if warnings or errors else []
    kinds = Counter(file.kind for file in found.files)
    checked = ", ".join(count(number, _NOUNS.get(kind, kind)) for kind, number in sorted(kinds.items()))
    yield paint(
        f"{checked}: {count(len(errors), 'error')}, {count(len(warnings), 'warning')}", "green" if ok else "red"
    )


def _grouped(warnings: Iterable[str]) -> Iterator[str]:
    """The warnings by kind, the grave kinds last. Of any other kind that is frequent, only the first is shown."""
    from replay.cases.lint import NEVER_PASSES
    from replay.cases.trials import IDLE, UNANSWERED

    grave = (NEVER_PASSES, UNANSWERED, IDLE)
    kinds: dict[tuple[int, str], list[re.Match[str]]] = defaultdict(list)
    for found in filter(None, map(_PLACED.match, warnings)):
        rank = next((rank for rank, start in enumerate(grave, 1) if found[2].startswith(start)), 0)
        kinds[rank, found[2] if rank else _DETAILS.sub("", found[2])].append(found)
    for (rank, message), alike in sorted(kinds.items(), key=lambda kind: kind[0][0]):
        if len(alike) <= _MOST_ALIKE:
            yield from (_warning(found[0]) for found in alike)
        elif rank:
            yield from ("", paint("warning: ", "yellow") + paint(f"in {len(alike)} cases, {safe(message)}", "bold"))
            yield from (f"  {safe(found[1])}" for found in alike)
        else:
            yield from (
                _warning(alike[0][0]),
                paint(f"  … and {len(alike) - 1} more like it; --all lists them.", "dim"),
            )


def _warning(text: str) -> str:
    return paint("warning: ", "yellow") + safe(text)
