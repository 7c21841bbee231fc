"""The capture of a stored trace as a short example of one rule."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import Answer, LabelFiles
from evaluators.rulebook.rule_files import files_in
from recorder.formats.written import writer as written_writer
from recorder.formats.written.reader import parse_written
from recorder.ingest.stored import redaction
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import TraceResult, Violation
from replay.evaluation.scorer import attach_labels
from replay.evaluation.survey import narrow_to
from replay.rules.delta_debugging import shrink
from replay.rules.examples import Example, ExampleResult, accepts, read_examples, refuse_judged, run_examples
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.model.events import Json
from tracestore.query.reader import read
from tracestore.query.snapshot import restarting
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text, write_text
from tracestore.userfiles.yamlfile import YAML
from tracestore.write.editing import edited_rows

_TURNS_KEPT = 4
_EVENT = re.compile(r"#(\d+)")


@dataclass(frozen=True)
class Capture:
    """An example that is ready to save.

    `found` is what the rule says today. `steps` of the trace's `of_steps` are left.
    """

    file: Path
    id: str
    expected: str
    found: str
    is_right: bool
    steps: int
    of_steps: int
    text: str


@restarting
def capture(
    store: Store, prefix: str, rule: str, answer: Answer | None, name: str | None, rules_dirs: Sequence[Path]
) -> Capture:
    """Make an example that expects `answer`, else the trace's label, else what the rule says."""
    project = Project.find()
    rulebook = Rulebook.load(project, rules_dirs)
    rulebook.require(rule)
    refuse_judged(rule, rulebook)
    with read(store.path) as snapshot:
        evaluators = narrow_to(prefix, snapshot, Evaluators.load(project, rulebook, only=[rule]))
        [result] = evaluate_snapshot(snapshot, evaluators, figures=False).traces
        attach_labels(snapshot, LabelFiles(project, store.path).read())
        # A case that forbids one type does not say that the rule passes.
        labels = snapshot.rows(
            """SELECT label, if(labelled_by = 'label', note, NULL) FROM scores.right_answers
            WHERE rule = ? AND (label = 'violate' OR len(types) = 0)""",
            rule,
        )
        snapshot.complete(project.settings)
        [facts], events = snapshot.records("FROM traces"), snapshot.records("FROM events ORDER BY seq")
    events = edited_rows(events, redaction(project.settings))
    label, note = labels[0] if labels else (None, None)
    found = result.rules.get(rule, "n/a")
    expected = answer or label or found
    file, name = _file_for(rule, rulebook, project), name or result.trace_id
    if file.exists() and any(example.trace.trace_id == name for example in read_examples(file, rulebook)):
        raise InputError(f"{project.relative(file)} has the example '{name}' already.", "Give another with --id.")

    heading = {
        "id": name,
        "note": note if expected == label else None,
        **written_writer.heading(events[0]),
        "expect": {rule: expected},
    }
    draft = _Draft({key: value for key, value in heading.items() if value}, facts["root"], file, project, rulebook)
    events = [event for event in events if written_writer.is_step(event)]
    is_right = accepts(expected, found)
    written, kept = draft.shortest(events, result, rule, is_right=is_right)
    return Capture(file, name, expected, found, is_right, kept, len(events), written_writer.as_yaml(written))


def save(captured: Capture) -> None:
    """Add the example to its file. What the file holds stays as it is, comments too."""
    before = read_text(captured.file).rstrip("\n") if captured.file.exists() else ""
    documents = yamlfile.documents(before, str(captured.file))
    last = documents[-1][1] if documents else None
    continues = last is None or (
        isinstance(last, yaml.SequenceNode) and not last.flow_style and not last.start_mark.column
    )
    write_text(captured.file, f"{before}\n{'' if continues else '---'}\n{captured.text}".lstrip("\n"))


@dataclass
class _Draft:
    """An example in the making. It tries out shorter forms of a trace, just as `trace rules test` will run them."""

    heading: Json
    root: str | None
    file: Path
    project: Project
    rulebook: Rulebook

    def shortest(self, events: list[Json], real: TraceResult, rule: str, *, is_right: bool) -> tuple[Json, int]:
        """The shortest faithful example, and how many steps it has.

        Only a rule that is right can say which steps matter. With another, only what follows its alarm goes.
        """
        violations = [violation for violation in real.violations if violation.rule == rule]
        found = real.rules.get(rule, "n/a")
        forms = [self._written(events, detail) for detail in written_writer.DETAIL]
        checks = self._checks(forms) if events else []
        faithful = [
            (detail, check)
            for detail, check in zip(written_writer.DETAIL, checks, strict=False)
            if check.found == found and _types(check.violations) == _types(violations)
        ]
        if not faithful:
            raise InputError(
                f"As a written trace, {real.trace_id} does not get the same answer from {rule}.",
                "It turns on what examples lack, such as a case, times or attachments. `trace label` can guard it.",
            )
        detail, whole = faithful[0]

        def holds(candidates: Sequence[list[Json]]) -> list[bool]:
            checks = self._checks([self._written(candidate, detail) for candidate in candidates])
            return [check.found == found and _says_the_same(check.violations, whole.violations) for check in checks]

        if is_right and found in ("pass", "violate"):
            events = _essential(events, _cited(violations), holds)
        elif cited := _cited(violations):
            start = [event for event in events if event["seq"] <= max(cited)]
            events = start if holds([start])[0] else events
        written = self._written(events, detail)
        if is_right and violations:
            written = self.heading | {"violations": _types(violations), "steps": written["steps"]}
        return written, len(parse_written(written, "the example").events)

    def _written(self, events: list[Json], detail: tuple[int | None, int | None]) -> Json:
        return self.heading | {"steps": written_writer.steps_of(events, self.root, detail)}

    def _checks(self, forms: list[Json]) -> list[ExampleResult]:
        examples = [Example(self.file, parse_written(form, "the example"), form["expect"], None) for form in forms]
        return run_examples(examples, self.project, self.rulebook)


def _essential(events: list[Json], cited: set[int], holds: Callable[[Sequence[list[Json]]], list[bool]]) -> list[Json]:
    """The events that the verdict needs. Some prompts between them stay, since a fault is often about turns."""

    def is_prompt(event: Json) -> bool:
        return bool(event["author"] == "human")

    kept = shrink(events, lambda event: not is_prompt(event) and event["seq"] not in cited, holds)
    turns = {event["turn"] for event in kept if not is_prompt(event)}
    if not turns:  # a rule that says nothing of when it applies passes an empty trace
        return events
    near = {turn - back for turn in turns for back in range(_TURNS_KEPT) if turn - back >= min(turns)}
    return shrink(kept, lambda e: is_prompt(e) and e["turn"] not in near and e["seq"] not in cited, holds)


def _cited(violations: list[Violation]) -> set[int]:
    """The events that the first violation of each type points at or names."""
    firsts = {violation.type: violation for violation in reversed(violations)}.values()
    return {int(seq) for first in firsts for seq in (first.seq, *_EVENT.findall(first.message)) if seq is not None}


def _says_the_same(found: list[Violation], whole: list[Violation]) -> bool:
    """Whether a shorter trace gives the same reasons as the whole, though perhaps less often."""
    said, before = ([(v.type, _EVENT.sub("#", v.message)) for v in each] for each in (found, whole))
    return set(dict(reversed(before)).items()) <= set(said) <= set(before)


def _types(violations: list[Violation]) -> list[str]:
    return sorted({violation.type for violation in violations})


def _file_for(rule: str, rulebook: Rulebook, project: Project) -> Path:
    """The file for a rule's examples: beside the rule, unless that is an installed one or in `evals/policies.yaml`."""
    path = rulebook.rules[rule].path
    installed = path.is_relative_to(rulebook.home) and rulebook.home.parent != project.root
    folder = project.evals / "rules" if installed or path.parent == project.evals else path.parent
    return next((file for file in files_in(folder, YAML) if file.stem == rule), folder / f"{rule}.yaml")
