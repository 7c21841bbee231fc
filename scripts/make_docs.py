"""Fills the marked regions of `docs/` with what follows from the code: commands, views, rules and phrases."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from offline import ROOT
from typer.main import get_command

from evaluators.rulebook.definitions import Definition, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.meanings import COMMON, Meanings, meanings_of
from replay.evaluation.views import make_views
from replay.rules.catalogue import RuleFacts, catalogue
from replay.rules.examples import examples_beside
from tracecli.app import app
from tracecli.commands.base import help_row
from tracecli.output.rule_text import showcase, violation_types
from tracestore.config.project import Project, Settings
from tracestore.query.snapshot import Snapshot

_REGION = re.compile(r"(^<!-- generated: (\w+) -->\n).*?(^<!-- end generated -->$)", re.DOTALL | re.MULTILINE)
_NOTICE = "<!-- Written by `make docs`. Change the source, not this region. -->"
_PLAIN_PROJECT = Project(ROOT, Settings())
_SELECTORS = ("--since", "--until", "--agent", "--model", "--case", "--run", "--latest", "--where")
_SHARED_FROM = 3  # an option that so many commands have is described once


class _Option(NamedTuple):
    names: str
    meaning: str


def commands() -> Iterator[str]:
    group: Any = get_command(app)
    found = dict(_walk(group))
    contexts = {name: command.make_context(name, [], resilient_parsing=True) for name, command in found.items()}
    options = {name: [_option(param, contexts[name]) for param in command.params] for name, command in found.items()}
    uses = Counter(option for each in options.values() for option in each if option.names.startswith("-"))
    shared = [option for option, count in uses.items() if count >= _SHARED_FROM]
    selectors = [option for option in shared if option.names.split()[0] in _SELECTORS]
    others = sorted(set(shared) - set(selectors), key=lambda option: option.names.split(", ")[-1])

    yield group.help
    yield "Results go to standard output, progress and warnings to standard error. `tracestore` is the same command."
    yield from ("### Selectors", _options(selectors), "### Shared options", _options(others))
    for name, command in found.items():
        usage = " ".join(command.collect_usage_pieces(contexts[name]))
        yield from (f"### trace {name}", f"`trace {name} {usage}`", command.help)
        if own := [option for option in options[name] if option not in shared]:
            yield _options(own)
        selects = set(selectors) <= set(options[name])
        listed = [f"`{option.names}`" for option in options[name] if option in (others if selects else shared)]
        if listed := ["the [selectors](#selectors)"] * selects + listed:
            yield f"[Shared options](#shared-options): {', '.join(listed)}."


def _walk(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        yield prefix + name, command
        yield from _walk(command, f"{prefix}{name} ")


def _option(param: Any, context: Any) -> _Option:
    names, meaning = help_row(param, context)
    return _Option(names, " ".join(meaning.split()))


def _options(options: Iterable[_Option]) -> str:
    return _table(["Argument", "Meaning"], ([f"`{names}`", meaning] for names, meaning in options))


def rules() -> Iterator[str]:
    rulebook = Rulebook.load(_PLAIN_PROJECT)
    found = catalogue(_PLAIN_PROJECT, rulebook).values()
    for profile in ("general", "openagent"):
        yield f"## The {profile} profile"
        for rule in (rule for rule in found if profile in rule.profiles):
            yield from _rule(rule, rulebook)


def _rule(rule: RuleFacts, rulebook: Rulebook) -> Iterator[str]:
    examples = examples_beside(rulebook, [rule.name])
    source = f"../{rule.path.relative_to(ROOT).with_suffix('')}"
    facts = {
        "Severity": rule.severity,
        "Violation types in its examples": ", ".join(f"`{name}`" for name in violation_types(examples)),
        "Parameters": ", ".join(_parameters(rulebook.rules[rule.name])),
        "Source": f"[query]({source}.sql), [examples]({source}.yaml)",
    }
    shown = (f"# {title}\n" + "\n".join(steps) for title, steps in showcase(rule.name, examples).items())
    yield from (f"### {rule.name}", rule.description, f"Why: {rule.reason}")
    yield "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    yield "```text\n" + "\n\n".join(shown) + "\n```"


def _parameters(definition: Definition) -> list[str]:
    return [f"`{name}: {json.dumps(value)}`" for name, value in definition.header.params.items()]


def phrases() -> Iterator[str]:
    kinds = sorted(Rulebook.load(_PLAIN_PROJECT).phrasebook.kinds.items())
    yield _table(["Kind of phrase", "Meaning"], ([f"`{name}`", kind.means] for name, kind in kinds if kind.means))


def views() -> Iterator[str]:
    rulebook = Rulebook.load(_PLAIN_PROJECT)
    described = meanings_of(rulebook)
    types = _column_types(described, rulebook)
    yield ", ".join(f"[`{name}`](#{name})" for name in described) + "."
    for name, meanings in described.items():
        yield f"### {name}"
        yield from view_section(name, meanings, types)
        if view := rulebook.views.get(name):
            facts = [f"Parameter: {each}" for each in _parameters(view)]
            facts.append(f"Source: [{view.path.name}](../{view.path.relative_to(ROOT)})")
            yield "\n".join(f"- {fact}" for fact in facts)


def _column_types(names: Iterable[str], rulebook: Rulebook) -> dict[str, dict[str, str]]:
    with closing(Snapshot([])) as nothing:
        make_views(nothing, _PLAIN_PROJECT.store, "SHOW TABLES", Evaluators.load(_PLAIN_PROJECT, rulebook))
        return {name: {column: kind for column, kind, *_ in nothing.rows(f"DESCRIBE {name}")} for name in names}


def view_section(name: str, meanings: Meanings, types: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Its description and its table. `types` has the columns of every view, which the meanings must fit."""
    description, columns, part_of = meanings
    shown = list(types[name])
    if part_of:
        if types[name] != types[part_of]:
            raise ValueError(f"{name} no longer has the columns of {part_of}.")
        description += f" It has every column of [`{part_of}`](#{part_of}), of which these matter most:"
        shown = [column for column in shown if column in (*columns, "trace_id")]
    known = {**COMMON, **columns}
    if unexplained := [column for column in shown if not known.get(column)]:
        raise ValueError(f"{name} has columns with no meaning: {', '.join(unexplained)}.")
    if left_over := [column for column in columns if column not in types[name]]:
        raise ValueError(f"{name} has meanings with no column: {', '.join(left_over)}.")
    rows = ([f"`{column}`", _short_type(types[name][column]), known[column]] for column in shown)
    return [description, _table(["Column", "Type", "Meaning"], rows)]


def _short_type(kind: str) -> str:
    """A struct's fields are named in its column's meaning."""
    return re.sub(r"STRUCT\(.*\)", "STRUCT", kind).replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


REGIONS = {"commands": commands, "views": views, "rules": rules, "phrases": phrases}


def regions_in(page: Path) -> list[str]:
    return [found[2] for found in _REGION.finditer(page.read_text())]


def filled(page: Path) -> str:
    """The page's text, with each of its regions written afresh."""

    def fill(found: re.Match[str]) -> str:
        return found[1] + "\n\n".join([_NOTICE, *REGIONS[found[2]](), found[3]])

    return _REGION.sub(fill, page.read_text())


if __name__ == "__main__":
    for path in filter(regions_in, sorted((ROOT / "docs").glob("*.md"))):
        path.write_text(filled(path))
