"""Writes the pages of `docs/` that follow from the code: the commands, the tables' columns, and the rules."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from offline import ROOT
from typer.main import get_command

from evaluators.rulebook.definitions import Definition, Rulebook
from replay.rules.catalogue import RuleFacts, catalogue
from replay.rules.examples import examples_beside
from tracecli.commands.helptext import help_row
from tracecli.main import app
from tracecli.output.rule_text import showcase, violation_types
from tracestore.config.project import Project, Settings
from tracestore.model import schema
from tracestore.query.snapshot import Snapshot

_NOTICE = "<!-- Written by `make docs`. Change the source, not this file. -->"
_PLAIN_PROJECT = Project(ROOT, Settings())


def commands() -> str:
    group: Any = get_command(app)
    parts = ["# Commands", _NOTICE, group.help]
    parts.append(
        "Results go to standard output, progress and warnings to standard error. `tracestore` is the same command."
    )
    for name, command in _walk(group):
        context = command.make_context(name, [], resilient_parsing=True)
        usage = " ".join(command.collect_usage_pieces(context))
        records = (help_row(param, context) for param in command.params)
        rows = ([f"`{names}`", " ".join(meaning.split())] for names, meaning in records)
        parts += [f"## {name}", f"`trace {name} {usage}`", command.help, _table(["Argument", "Meaning"], rows)]
    return "\n\n".join(parts) + "\n"


def _walk(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        yield prefix + name, command
        yield from _walk(command, f"{prefix}{name} ")


def rules() -> str:
    rulebook = Rulebook.load(_PLAIN_PROJECT)
    found = catalogue(_PLAIN_PROJECT, rulebook).values()
    parts = ["# Rule reference", _NOTICE, "`trace rules show NAME` prints the same, with your settings and the query."]
    for profile in ("openagent", "general"):
        parts.append(f"## The {profile} profile")
        for rule in (rule for rule in found if profile in rule.profiles):
            parts += _rule(rule, rulebook)
    kinds = ([f"`{name}`", kind.means] for name, kind in sorted(rulebook.phrasebook.kinds.items()) if kind.means)
    parts += ["## Kinds of phrase", "You can [add to](approval.md#phrases) these.", _table(["Kind", "Holds"], kinds)]
    return "\n\n".join(parts) + "\n"


def _rule(rule: RuleFacts, rulebook: Rulebook) -> Iterator[str]:
    examples = examples_beside(rulebook, [rule.name])
    source = f"../{rule.path.relative_to(ROOT).with_suffix('')}"
    facts = {
        "Severity": rule.severity,
        "Violations": ", ".join(f"`{name}`" for name in violation_types(examples)),
        "Parameters": _parameters(rulebook.rules[rule.name]),
        "Source": f"[query]({source}.sql), [examples]({source}.yaml)",
    }
    shown = (f"# {title}\n" + "\n".join(steps) for title, steps in showcase(rule.name, examples).items())
    yield from (f"### {rule.name}", rule.description, f"Why: {rule.reason}")
    yield "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    yield "```text\n" + "\n\n".join(shown) + "\n```"


def _parameters(definition: Definition) -> str:
    return ", ".join(f"`{name}: {json.dumps(value)}`" for name, value in definition.header.params.items())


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
    for view in (view for view in Rulebook.load(_PLAIN_PROJECT).views.values() if not view.header.internal):
        yield f"## {view.name}"
        yield view.header.description.strip()
        params = _parameters(view)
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


PAGES = {"commands.md": commands, "columns.md": columns, "rule-reference.md": rules}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (ROOT / "docs" / page).write_text(make())
