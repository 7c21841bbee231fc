"""The commands that tell what a change did: to the rules, or to the agent."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from tracecli import options, tables, terminal
from tracecli.terminal import safe
from tracestore import Store
from tracestore.errors import InputError

_VERSION = "A git ref, a folder of rules, or another checkout."
_SIDE = "A run, agent, model, git ref, prompt variant or trace; a prefix such as `model:` settles which."


@options.selecting
def diff(
    old: Annotated[str, Argument(metavar="OLD", help=_VERSION)] = "HEAD",
    new: Annotated[str | None, Argument(metavar="NEW", help="The same. Default: the working tree.")] = None,
    ids: Annotated[list[str] | None, Option("--trace", metavar="ID", help="Only this trace; repeatable.")] = None,
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    fail_on: Annotated[
        Literal["flip", "regression", "never"], Option("--fail-on", help="What makes the exit status 1.")
    ] = "flip",
    allow_empty: options.AllowEmpty = False,
    everything: options.Everything = False,
    ray: options.Ray = None,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """List the verdicts that differ between two versions of the rules."""
    import replay
    from tracecli.reports.diff import DiffReport
    from tracecli.reports.output import Destination

    destination = Destination.of(style, output)
    result = replay.diff(
        old,
        new,
        store=store,
        ids=ids or (),
        **selectors,
        rules=rules or (),
        profile=profile,
        rules_dirs=rules_dirs or (),
        allow_empty=allow_empty,
        fail_on=fail_on,
        ray=ray,
    )
    raise Exit(destination.deliver(DiffReport(result, everything)))


def label(
    trace_id: Annotated[str | None, Argument(metavar="TRACE_ID", help="The start of an id is enough.")] = None,
    rule: Annotated[str | None, Argument(metavar="RULE", help="The rule.")] = None,
    answer: Annotated[
        Literal["pass", "violate"] | None,
        Argument(metavar="ANSWER", help="The right answer. Without it, labels are listed."),
    ] = None,
    note: Annotated[str | None, Option("--note", metavar="TEXT", help="Why that is right.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the label.")] = False,
    rules_dirs: options.RulesDirs = None,
    store: options.StorePath = None,
    style: options.TableFormat = "table",
) -> None:
    """Keep the right answer for one rule on one trace, in evals/labels.jsonl."""
    from evaluators.labels import LABELS_FILE, Label
    from replay import labelling

    if trace_id and rule and answer and not remove:
        given, earlier = labelling.give(Store(store), trace_id, rule, answer, note, rules_dirs or ())
        labels, was = [given], f" (it was {earlier.label})" if earlier and earlier.label != answer else ""
        done = f"Labelled {given.rule} on {given.trace_id} as {answer}{was}, in {LABELS_FILE}."
    elif trace_id and rule and remove and not answer:
        labels = [labelling.remove(trace_id, rule)]
        done = f"Removed the label of {rule} on {labels[0].trace_id}."
    elif remove or answer or note is not None:
        raise InputError("That is no label.", "Write TRACE_ID RULE pass|violate, or TRACE_ID RULE --remove.")
    else:
        labels = labelling.find(trace_id or "", rule)
        done = "" if labels else "There is no such label."
    rows = (list(each.model_dump().values()) for each in labels)
    terminal.emit([safe(done)] if done and style == "table" else tables.render(style, list(Label.model_fields), rows))


@options.selecting
def compare(
    first: Annotated[str, Argument(metavar="A", help=_SIDE)],
    second: Annotated[str, Argument(metavar="B", help="The same.")],
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    fail_on: Annotated[
        Literal["regression", "never"],
        Option("--fail-on", help="Whether to exit 1 if a case passes less often in B."),
    ] = "regression",
    everything: options.Everything = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """Set two runs, agents, models or commits side by side, case by case."""
    from replay import comparing
    from tracecli.reports.comparison import ComparisonReport
    from tracecli.reports.output import Destination
    from tracestore.selection import Selection

    destination = Destination.of(style, output)
    result = comparing.compare(
        (first, second),
        Store(store),
        Selection(**selectors),
        rules or (),
        profile,
        rules_dirs or (),
        fail_on != "never",
    )
    raise Exit(destination.deliver(ComparisonReport(result, everything)))
