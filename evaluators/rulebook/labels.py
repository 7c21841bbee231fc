"""The files of labels, such as `evals/labels.jsonl`, which have a line for each rule on each trace."""

import fcntl
import json
import os
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from evaluators.rulebook.definitions import BEHAVIOR
from tracestore.backends.local import PRIVATE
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


class Labelled(NamedTuple):
    """A label that was stored, the one that it replaced, and its file."""

    label: Label
    earlier: Label | None
    file: str


class _Line(NamedTuple):
    file: Path
    number: int
    label: Label


class LabelFiles:
    """A project's labels: those in `evals/`, and those of private traces, which lie beside them in the `store`."""

    def __init__(self, project: Project, store: Path | str) -> None:
        self._project = project
        self.shared = project.root / LABELS_FILE
        self.private = store / PRIVATE / self.shared.name if isinstance(store, Path) else None

    def read(self) -> list[Label]:
        firsts: dict[tuple[str, str], _Line] = {}
        for line in self._lines():
            first = firsts.setdefault(line.label.key, line)
            if first.label.label != line.label.label:
                trace_id, rule = line.label.key
                other = f"line {first.number}" if first.file == line.file else self._place(first.file, first.number)
                raise InputError(
                    f"{self._place(line.file, line.number)}: says {line.label.label} of {rule} on {trace_id}, "
                    f"and {other} says {first.label.label}.",
                    "Remove one of them, or settle it with `trace label`.",
                )
        return [firsts[key].label for key in sorted(firsts)]

    def set(self, trace_id: str, rule: str, answer: Answer, note: str | None, *, private: bool) -> Labelled:
        """Store a label. With no `note`, the earlier one stays if the answer does."""
        file = self.private if private and self.private else self.shared
        with self._editing() as lines:
            earlier = [line.label for line in lines if line.label.key == (trace_id, rule)]
            if note is None:
                note = next((label.note for label in earlier if label.label == answer), "")
            given = Label(trace_id=trace_id, rule=rule, label=answer, note=note.encode(errors="replace").decode())
            lines[:] = [*(line for line in lines if line.label.key != given.key), _Line(file, 0, given)]
        return Labelled(given, earlier[0] if earlier else None, self._project.relative(file))

    def remove(self, unwanted: Label) -> None:
        with self._editing() as lines:
            lines[:] = [line for line in lines if line.label.key != unwanted.key]

    def share(self, trace_ids: Container[str]) -> None:
        """Move the private labels of these traces to `evals/`."""
        if self.private and self.private.exists():
            with self._editing() as lines:
                lines[:] = [
                    each._replace(file=self.shared) if each.label.trace_id in trace_ids else each for each in lines
                ]

    def _place(self, file: Path, number: int) -> str:
        return f"{self._project.relative(file)}:{number}"

    def _lines(self) -> Iterator[_Line]:
        for file in (file for file in (self.shared, self.private) if file and os.path.lexists(file)):
            for number, text in enumerate(read_text(file).split("\n"), 1):
                if text := text.strip("\ufeff \t\xa0"):
                    yield _Line(file, number, _parsed(text, self._place(file, number)))

    @contextmanager
    def _editing(self) -> Iterator[list[_Line]]:
        """The labels, to change in place. Without the lock, one of two labels given at once would be lost."""
        descriptor = os.open(self._project.root, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            before = list(self._lines())
            yield (lines := before.copy())
            for file in filter(None, (self.shared, self.private)):  # in this order, no crash loses one that is shared
                if (own := [each for each in lines if each.file == file]) != [e for e in before if e.file == file]:
                    write_text(file, _text([line.label for line in own]))
                    if file == self.shared:
                        _mark_for_merging(file.with_name(".gitattributes"))
        finally:
            os.close(descriptor)


def unknown_rule_warnings(labels: Iterable[Label], rules: Collection[str]) -> list[str]:
    """A warning for each labelled rule that does not exist, as after a renaming. Such labels guard nothing."""
    unknown = sorted({label.rule for label in labels} - {*rules, BEHAVIOR})
    return [f"There are labels for '{rule}', which is no rule. {suggest(rule, rules)}" for rule in unknown]


def _parsed(text: str, place: str) -> Label:
    if text.startswith(_CONFLICT_MARKS):
        raise InputError(f"{place}: a merge left its marks here.", "Remove the marks, and keep both sides' lines.")
    remedy = 'Write each line as {"trace_id": "...", "rule": "...", "label": "pass", "note": "..."}.'
    return parse_json(Label, text, place, remedy)


def _text(labels: list[Label]) -> str:
    lines = (label.model_dump(exclude_defaults=True) for label in sorted(labels, key=lambda label: label.key))
    return "".join(dict.fromkeys(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))


def _mark_for_merging(attributes: Path) -> None:
    text = read_text(attributes) if attributes.exists() else ""
    if _MERGE_ATTRIBUTE.split()[0] not in text:
        write_text(attributes, f"{text.rstrip()}\n{_MERGE_ATTRIBUTE}\n".lstrip())
