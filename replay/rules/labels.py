"""The actions of `trace label`: giving, finding and removing labels."""

from collections.abc import Sequence
from pathlib import Path

from evaluators.rulebook.case_table import with_rule
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.labels import Answer, Label, LabelFiles, Labelled
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.parts import shared_ids
from tracestore.query.reader import read
from tracestore.query.selection import resolve_id


def give_label(
    store: Store, prefix: str, rule: str, answer: Answer, note: str | None, rules_dirs: Sequence[Path]
) -> Labelled:
    """Label the trace whose id starts with `prefix`."""
    project = Project.find()
    with_rule(Rulebook.load(project, rules_dirs), rule, project)
    with read(store.path) as snapshot:
        trace_id = resolve_id(snapshot, prefix)
        private = trace_id not in shared_ids(backend_at(store.path), snapshot)
    return LabelFiles(project, store.path).set(trace_id, rule, answer, note, private=private)


def find_labels(store: Store, prefix: str, rule: str | None) -> list[Label]:
    """The labels whose trace id starts with `prefix`. Their trace or rule may have gone."""
    labels = [label for label in LabelFiles(Project.find(), store.path).read() if rule in (None, label.rule)]
    exact = [label for label in labels if label.trace_id == prefix]
    return exact or [label for label in labels if label.trace_id.startswith(prefix)]


def withdraw_label(store: Store, prefix: str, rule: str) -> Label:
    found = find_labels(store, prefix, rule)
    if len(found) != 1:
        cause = f"{len(found) or 'No'} labels of {rule} are on a trace whose id starts with '{prefix}'."
        raise InputError(cause, "`trace label` lists them.")
    LabelFiles(Project.find(), store.path).remove(found[0])
    return found[0]
