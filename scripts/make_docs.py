"""Writes the pages of `docs/` that follow from the code: the commands, and the tables' columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from offline import ROOT
from typer.main import get_command

from evaluators.definitions import Rulebook
from tracecli.main import app
from tracestore import schema
from tracestore.project import Project
from tracestore.snapshot import Snapshot

_NOTICE = "<!-- Written by `make docs`. Change the source, not this file. -->"
_TYPE_HINT = re.compile(r" <[\w\[\]]+>$")


def commands() -> str:
    group: Any = get_command(app)
    parts = ["# Commands", _NOTICE, group.help]
    parts.append(
        "Results go to standard output, progress and warnings to standard error. `tracestore` is the same command."
    )
    for name, command in group.commands.items():
        context = command.make_context(name, [], resilient_parsing=True)
        usage = re.sub(r"[{}]", "", " ".join(command.collect_usage_pieces(context)))
        records = (param.get_help_record(context) for param in command.params)
        rows = ([f"`{_TYPE_HINT.sub('', names)}`", " ".join(meaning.split())] for names, meaning in records)
        parts += [f"## {name}", f"`trace {name} {usage}`", command.help, _table(["Argument", "Meaning"], rows)]
    return "\n\n".join(parts) + "\n"


def columns() -> str:
    with closing(Snapshot([])) as nothing:
        per_trace = ", ".join(f"`{name}`" for name, *_ in nothing.rows("DESCRIBE traces"))
    parts = [
        "# Columns and shared views",
        _NOTICE,
        "## events",
        "`tool_calls` and `messages` have the same columns. A tool call and its result are one row.",
        _columns([schema.TRACE_ID, *schema.EVENT_COLUMNS]),
        "These describe the whole trace, and are repeated on each of its rows:",
        _columns([*schema.TRACE_COLUMNS, *schema.STORAGE_COLUMNS]),
        "## traces",
        f"{per_trace}.",
        "Counts and sums include subagents and leave out copied history. A failed call is `error` or `denied`.",
        *_shared_views(),
    ]
    return "\n\n".join(parts) + "\n"


def _shared_views() -> Iterator[str]:
    for view in Rulebook.load(Project.find(ROOT)).views.values():
        yield f"## {view.name}"
        yield view.header.description.strip()
        params = ", ".join(f"`{name}`" for name in view.header.params)
        source = view.path.relative_to(ROOT)
        yield f"{f'Parameters: {params}. ' if params else ''}Source: [{source.name}](../{source})."


def _columns(described: Iterable[schema.Column]) -> str:
    types = {schema.FILE_EFFECTS: "STRUCT[]", schema.COMMANDS: "STRUCT[]"}
    return _table(
        ["Column", "Type", "Meaning"], ([f"`{c.name}`", types.get(c.type, c.type), c.meaning] for c in described)
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


PAGES = {"commands.md": commands, "columns.md": columns}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (ROOT / "docs" / page).write_text(make())
