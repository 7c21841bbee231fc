"""The `trace validate` command."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, paint, safe

if TYPE_CHECKING:
    from replay.cases.validation import Validation


def validate(
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH", help="Cases, configs and suites, or folders. Default: evals/.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 for a warning.")] = False,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of a case file instead.")] = False,
    style: options.ReportFormat = "text",
) -> None:
    """Check case files without running them."""
    from replay.cases import validation
    from tracestore.config.project import Project

    if schema:
        terminal.emit([tables.to_json(validation.case_schema(), indent=2)])
        return
    found = validation.validate(paths or [], Project.find())
    ok = not (any(file.errors or (strict and file.warnings) for file in found.files) or (strict and found.warnings))
    terminal.emit([tables.to_json(found, indent=2)] if style == "json" else _lines(found, ok))
    raise Exit(0 if ok else 1)


def _lines(found: "Validation", ok: bool) -> Iterator[str]:
    """The report as text.

    Errors come last, where they are seen. A broken config is named once, not for each of its cases.
    """
    warnings = dict.fromkeys([*found.warnings, *(warning for file in found.files for warning in file.warnings)])
    errors = dict.fromkeys(error for file in found.files for error in file.errors)
    yield from (paint("warning: ", "yellow") + safe(warning) for warning in warnings)
    yield from (paint("error: ", "red") + safe(error) for error in errors)
    yield from [""] if warnings or errors else []
    kinds = Counter(file.kind for file in found.files)
    checked = ", ".join(
        count(number, "case file" if kind == "case" else kind) for kind, number in sorted(kinds.items())
    )
    yield paint(
        f"{checked}: {count(len(errors), 'error')}, {count(len(warnings), 'warning')}", "green" if ok else "red"
    )
