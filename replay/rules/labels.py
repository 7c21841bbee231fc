"""The actions of `trace label`: giving, finding and removing labels."""

from collections.abc import Sequence
from pathlib import Path

from evaluators.rulebook.definitions import BEHAVIOR, Rulebook
from evaluators.rulebook.labels import Answer, Label, read_labels, remove_label, set_label
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.reader import read
from tracestore.query.selection import resolve_id


def give_label(
    store: Store, prefix: str, rule: str, answer: Answer, note: str | None, rules_dirs: Sequence[Path]
) -> tuple[Label, Label | None]:
    """Label the trace whose id starts with `prefix`, and return the label with the one that it replaced."""
    project = Project.find()
    Rulebook.load(project, rules_dirs).require(rule, BEHAVIOR)
    with read(store.path) as snapshot:
        trace_id = resolve_id(snapshot, prefix)
    return set_label(project, trace_id, rule, answer, note)


def find_labels(prefix: str, rule: str | None) -> list[Label]:
    """The labels whose trace id starts with `prefix`. No store is read, since their trace or rule may have gone."""
    labels = [label for label in read_labels(Project.find()) if rule in (None, label.rule)]
    exact = [label for label in labels if label.trace_id == prefix]
    return exact or [label for label in labels if label.trace_id.startswith(prefix)]


def withdraw_label(prefix: str, rule: str) -> Label:
    found = find_labels(prefix, rule)
    if len(found) != 1:
        cause = f"{len(found) or 'No'} labels of {rule} are on a trace whose id starts with '{prefix}'."
        raise InputError(cause, "`trace label` lists them.")
    remove_label(Project.find(), found[0])
    return found[0]
