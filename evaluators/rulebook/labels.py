"""The file of labels, `evals/labels.jsonl`, which has a line for each rule on each trace."""

import fcntl
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from evaluators.rulebook.definitions import BEHAVIOR
from tracestore.cases.checks import Text
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.userfiles.textfile import read_text, write_text
from tracestore.userfiles.validation import Model, parse_json

LABELS_FILE = "evals/labels.jsonl"
# Lines that two branches add side by side are then both kept, with no conflict.
_MERGE_ATTRIBUTE = "labels.jsonl merge=union"
_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")

Answer = Literal["pass", "violate"]


class Label(Model):
    """The right verdict of one rule on one trace."""

    trace_id: Text
    rule: Text
    label: Answer
    note: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.trace_id, self.rule


class _Line(NamedTuple):
    number: int
    label: Label


def read_labels(project: Project) -> list[Label]:
    firsts: dict[tuple[str, str], _Line] = {}
    for line in _lines(project):
        first = firsts.setdefault(line.label.key, line)
        if first.label.label != line.label.label:
            trace_id, rule = line.label.key
            raise InputError(
                f"{LABELS_FILE}:{line.number}: says {line.label.label} of {rule} on {trace_id}, "
                f"and line {first.number} says {first.label.label}.",
                "Remove one of them, or settle it with `trace label`.",
            )
    return [line.label for _, line in sorted(firsts.items())]


def set_label(
    project: Project, trace_id: str, rule: str, answer: Answer, note: str | None
) -> tuple[Label, Label | None]:
    """Store a label, and return it with the one that it replaces.

    With no `note`, the earlier one stays if the answer does.
    """
    with _editing(project) as labels:
        earlier = [label for label in labels if label.key == (trace_id, rule)]
        if note is None:
            note = next((label.note for label in earlier if label.label == answer), "")
        given = Label(trace_id=trace_id, rule=rule, label=answer, note=note.encode(errors="replace").decode())
        labels[:] = [*(label for label in labels if label.key != given.key), given]
    return given, earlier[0] if earlier else None


def remove_label(project: Project, unwanted: Label) -> None:
    with _editing(project) as labels:
        labels[:] = [label for label in labels if label.key != unwanted.key]


def unknown_rule_warnings(labels: Iterable[Label], rules: Collection[str]) -> list[str]:
    """A warning for each labelled rule that does not exist, as after a renaming. Such labels guard nothing."""
    unknown = sorted({label.rule for label in labels} - {*rules, BEHAVIOR})
    return [f"{LABELS_FILE} has labels for '{rule}', which is no rule. {suggest(rule, rules)}" for rule in unknown]


def _lines(project: Project) -> Iterator[_Line]:
    file = project.root / LABELS_FILE
    for number, text in enumerate(read_text(file).split("\n") if os.path.lexists(file) else (), 1):
        place, text = f"{LABELS_FILE}:{number}", text.strip("\ufeff \t\xa0")
        if text.startswith(_CONFLICT_MARKS):
            raise InputError(f"{place}: a merge left its marks here.", "Remove the marks, and keep both sides' lines.")
        if text:
            remedy = 'Write each line as {"trace_id": "...", "rule": "...", "label": "pass", "note": "..."}.'
            yield _Line(number, parse_json(Label, text, place, remedy))


def _text(labels: list[Label]) -> str:
    lines = (label.model_dump(exclude_defaults=True) for label in sorted(labels, key=lambda label: label.key))
    return "".join(dict.fromkeys(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))


def _mark_for_merging(attributes: Path) -> None:
    text = read_text(attributes) if attributes.exists() else ""
    if _MERGE_ATTRIBUTE.split()[0] not in text:
        write_text(attributes, f"{text.rstrip()}\n{_MERGE_ATTRIBUTE}\n".lstrip())


@contextmanager
def _editing(project: Project) -> Iterator[list[Label]]:
    """The labels, to change in place. Without the lock, one of two labels given at once would be lost."""
    project.evals.mkdir(exist_ok=True)
    descriptor = os.open(project.evals, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield (labels := [line.label for line in _lines(project)])
        _mark_for_merging(project.evals / ".gitattributes")
        write_text(project.root / LABELS_FILE, _text(labels))
    finally:
        os.close(descriptor)
