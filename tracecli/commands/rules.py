"""The `trace rules` commands, which list, explain, copy, test and measure rules."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Exit, Option, Typer

from tracecli.commands import options
from tracecli.commands.base import StrictCommand, StrictGroup
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, safe
from tracestore import Store

if TYPE_CHECKING:
    from evaluators.rulebook.definitions import Rulebook
    from tracestore.config.project import Project

app = Typer(cls=StrictGroup, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_rules(context: Context, rules_dirs: options.RulesDirs = None, style: options.TableFormat = "table") -> None:
    """List the rules, built-in and your own."""
    if context.invoked_subcommand:
        if rules_dirs or style != "table":
            context.fail(f"Put the options after '{context.invoked_subcommand}'.")
        return
    from replay.rules.catalogue import catalogue

    rules = catalogue(*_load(rules_dirs)).values()
    rows = (
        [rule.name, rule.severity, rule.profiles, rule.description]
        if style == "json"
        else [rule.name, rule.severity, ", ".join(rule.profiles), re.split(r"[.:] ", rule.description)[0].rstrip(".")]
        for rule in sorted(rules, key=lambda rule: (rule.profiles, rule.name))
    )
    terminal.emit(tables.render(style, ["name", "severity", "profiles", "description"], rows))


@app.command(cls=StrictCommand)
def show(
    name: Annotated[str, Argument(metavar="NAME", help="The rule.")],
    rules_dirs: options.RulesDirs = None,
    style: options.ReportFormat = "text",
) -> None:
    """Explain one rule: its reason, parameters, examples and query."""
    from evaluators.rulebook.case_table import with_rule
    from replay.rules.catalogue import catalogue
    from replay.rules.examples import examples_beside
    from tracecli.output.rule_text import explanation

    project, rulebook = _load(rules_dirs)
    (rulebook := with_rule(rulebook, name, project)).require(name)
    rule = catalogue(project, rulebook)[name]
    if style == "json":
        terminal.emit([tables.to_json(rule, indent=2)])
    else:
        terminal.emit(explanation(rule, examples_beside(rulebook, [name]), rulebook.rules[name].query))


@app.command(cls=StrictCommand)
def copy(name: Annotated[str, Argument(metavar="NAME", help="The rule.")]) -> None:
    """Copy a built-in rule to evals/rules/, where your edits replace it."""
    from replay.rules.copying import copy_rule

    project, rulebook = _load(None)
    terminal.emit([safe(f"wrote  {project.relative(copy_rule(name, project, rulebook))}")])
    terminal.note("Edit the rule, and `trace diff` shows which verdicts that changes.")


@app.command("test", cls=StrictCommand)
def run_examples(
    targets: Annotated[
        list[str] | None,
        Argument(metavar="NAME_OR_FILE", help="Rules, or files of written traces with `expect`. Default: every rule."),
    ] = None,
    rules_dirs: options.RulesDirs = None,
    style: options.ReportFormat = "text",
) -> None:
    """Run each rule's examples; exit 1 if a rule gets one wrong."""
    from replay.rules import examples
    from tracecli.output.rule_text import check_report

    project, rulebook = _load(rules_dirs)
    checks = examples.run_examples(examples.choose(targets or [], rulebook), project, rulebook)
    wrong = sum(not check.ok for check in checks)
    if style == "json":
        summary = {"checks": len(checks), "right": len(checks) - wrong, "wrong": wrong}
        terminal.emit([tables.to_json({"summary": summary, "checks": checks}, indent=2)])
    else:
        terminal.emit(check_report(checks, project))
    tested = {check.rule for check in checks} | {name for name, rule in rulebook.rules.items() if rule.is_judged}
    if not targets and (untested := sorted(rulebook.rules.keys() - tested)):
        terminal.warn(safe(f"No example tests {', '.join(untested)}. Write some in evals/rules/NAME.yaml."))
    raise Exit(1 if wrong else 0)


@app.command(cls=StrictCommand)
@options.selecting
def score(
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    everything: options.Everything = False,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """Give each rule's precision and recall on the labelled traces, and name those that never fired."""
    from replay.rules.accuracy import measure_accuracy
    from tracecli.commands.destination import Destination
    from tracecli.reports.accuracy import AccuracyReport
    from tracestore.query.selection import Selection

    destination = Destination.of(style, output)
    source = Store(store, cache=not no_cache)
    accuracy = measure_accuracy(source, Selection(**selectors), rules or (), profile, rules_dirs or ())
    raise Exit(destination.deliver(AccuracyReport(accuracy, everything)))


@app.command(cls=StrictCommand)
def capture(
    trace_id: Annotated[str, Argument(metavar="TRACE_ID", help="The start of an id is enough.")],
    rule: Annotated[str, Argument(metavar="RULE", help="The rule.")],
    answer: Annotated[
        Literal["pass", "violate"] | None,
        Argument(metavar="ANSWER", help="The right verdict. Default: the label, else what the rule says."),
    ] = None,
    name: Annotated[str | None, Option("--id", metavar="NAME", help="The example's id. Default: the trace's.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the example, and save nothing.")] = False,
    rules_dirs: options.RulesDirs = None,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Turn a stored trace into a short example beside the rule."""
    from replay.rules import capture

    done = capture.capture(Store(store), trace_id, rule, answer, name, rules_dirs or ())
    if not dry_run:
        capture.save(done)
    terminal.emit([tables.to_json(done, indent=2)] if style == "json" else map(safe, done.text.splitlines()))
    saved = "" if dry_run else f" Added it to {os.path.relpath(done.file)}; read it before you commit it."
    terminal.note(f"Kept {done.steps:,} of {count(done.of_steps, 'step')}.{saved}")
    if not done.is_right:
        terminal.warn(f"{rule} says {done.found}, so `trace rules test` fails until it is mended.")


def _load(rules_dirs: list[Path] | None) -> tuple["Project", "Rulebook"]:
    from evaluators.rulebook.definitions import Rulebook
    from tracestore.config.project import Project

    project = Project.find()
    return project, Rulebook.load(project, rules_dirs or ())
