"""The `trace label` command."""

from typing import Annotated, Literal

from typer import Argument, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import safe
from tracestore import Store
from tracestore.errors import InputError


def label(
    trace_id: Annotated[str | None, Argument(metavar="TRACE_ID", help="The start of an id is enough.")] = None,
    rule: Annotated[str | None, Argument(metavar="RULE", help="The rule.")] = None,
    answer: Annotated[
        Literal["pass", "violate"] | None,
        Argument(metavar="ANSWER", help="The right verdict. Without it, labels are listed."),
    ] = None,
    note: Annotated[str | None, Option("--note", metavar="TEXT", help="Why that is right.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the label.")] = False,
    rules_dirs: options.RulesDirs = None,
    store: options.StorePath = None,
    style: options.TableFormat = "table",
) -> None:
    """Record the right verdict for one rule on one trace."""
    from evaluators.rulebook.labels import Label
    from replay.rules.labels import find_labels, give_label, withdraw_label

    if trace_id and rule and answer and not remove:
        given, earlier, file = give_label(Store(store), trace_id, rule, answer, note, rules_dirs or ())
        labels, was = [given], f" (it was {earlier.label})" if earlier and earlier.label != answer else ""
        done = f"Labelled {given.rule} on {given.trace_id} as {answer}{was}, in {file}."
    elif trace_id and rule and remove and not answer:
        labels = [withdraw_label(Store(store), trace_id, rule)]
        done = f"Removed the label of {rule} on {labels[0].trace_id}."
    elif remove or answer or note is not None:
        raise InputError("That is no label.", "Write TRACE_ID RULE pass|violate, or TRACE_ID RULE --remove.")
    else:
        labels = find_labels(Store(store), trace_id or "", rule)
        done = "" if labels else "There is no such label."
    rows = (list(each.model_dump().values()) for each in labels)
    terminal.emit([safe(done)] if done and style == "table" else tables.render(style, list(Label.model_fields), rows))
