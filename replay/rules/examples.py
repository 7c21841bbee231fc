"""The examples beside the rules, or any written traces that say what they `expect`, and their results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluators.rulebook.definitions import BUILT_IN, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.profiles import FALLBACK
from recorder.formats.base import ImportContext, Log, SessionInfo
from recorder.formats.written import reader as written
from replay.evaluation.results import TraceResult, Violation
from replay.evaluation.unstored import score_unstored
from tracestore.config.project import SETTINGS_FILE, Project, Settings
from tracestore.config.tools import meant_tool
from tracestore.errors import InputError, suggest
from tracestore.model.events import Trace
from tracestore.userfiles.spelling import meant

_ARGUMENTS = ("command", "filePath", "file_path", "subagent_type")


@dataclass(frozen=True)
class Example:
    """A written trace with the verdicts that it expects. `types` are the violations that it must raise, if it says."""

    file: Path
    trace: Trace
    expect: dict[str, str]
    types: list[str] | None


@dataclass(frozen=True)
class ExampleResult:
    """The result of one rule on one example."""

    file: Path
    id: str
    rule: str
    expected: str
    found: str
    ok: bool
    violations: list[Violation]


def choose(targets: Sequence[str], rulebook: Rulebook) -> list[Example]:
    """The examples of the rules and in the files that `targets` name, by default of every rule."""
    chosen = [] if targets else examples_beside(rulebook)
    for target in dict.fromkeys(targets):
        if target not in rulebook.rules and Path(target).suffix:
            file = Path(target)
            chosen += (
                examples_beside(rulebook, [file.stem])
                if file.suffix.lower() == ".sql"
                else read_examples(file, rulebook)
            )
        else:
            rulebook.require(target)
            refuse_judged(target, rulebook)
            chosen += examples_beside(rulebook, [target])
        if not any(example.file.stem == Path(target).stem or target in example.expect for example in chosen):
            raise InputError(f"{target} has no examples.", f"Write some in evals/rules/{Path(target).stem}.yaml.")
    return chosen


def examples_beside(rulebook: Rulebook, names: Sequence[str] = ()) -> list[Example]:
    """The examples of the rules in `names`, or of all. A file that is named after no rule has those that it expects."""
    examples = []
    for file in rulebook.examples:
        if not names or file.stem in names:
            examples += read_examples(file, rulebook)
        elif file.stem not in rulebook.rules:
            examples += (example for example in read_examples(file, rulebook) if example.expect.keys() & names)
    return examples


def read_examples(file: Path, rulebook: Rulebook) -> list[Example]:
    reading = ImportContext()
    traces, problems = list(written.read([Log(file, SessionInfo())], reading)), reading.problems
    if problems or not traces:
        raise InputError("\n".join(problems) or f"{file} holds no example. Write a list of {{id, expect, steps}}.")
    return [_example(file, trace, rulebook) for trace in traces]


def run_examples(examples: Sequence[Example], project: Project, rulebook: Rulebook) -> list[ExampleResult]:
    """Score each example, and set that against what it expects.

    Built-in examples were written for the default parameters. The user's own take those of the settings.
    A rule that compares traces sees the examples of one file, whichever others are run.
    """
    profiles = Evaluators.load(project, rulebook).profiles.values()
    groups: dict[tuple[bool, str | None, Path | None], list[Example]] = defaultdict(list)
    for example in examples:
        judging = (profile.name for profile in profiles if example.expect.keys() & set(profile.rules))
        apart = example.file if example.expect.keys() & rulebook.comparing else None
        if example.file.is_relative_to(BUILT_IN):
            groups[True, FALLBACK, apart].append(example)
        else:
            _check_spelling(example, project)
            groups[False, None if example.trace.trace_agent else next(judging, FALLBACK), apart].append(example)

    checks: list[ExampleResult] = []
    for (built_in, profile, _), group in groups.items():
        rules = sorted({rule for example in group for rule in example.expect})
        where = replace(project, settings=Settings()) if built_in else project
        results = score_unstored([example.trace for example in group], where, rulebook, rules, profile)
        checks += (check for pair in zip(group, results, strict=True) for check in _checks(*pair))
    return checks


def _example(file: Path, trace: Trace, rulebook: Rulebook) -> Example:
    stated: dict[str, Any] = (trace.events[0].extra if trace.events else None) or {}
    where, expect, types = f"{file}: {trace.trace_id}", stated.get("expect"), stated.get("violations")
    if not expect:
        raise InputError(
            f"{where}: needs steps, and what to expect.", f"Add a line like: expect: {{{file.stem}: pass}}"
        )
    for rule in expect:
        if rule not in rulebook.rules:
            raise InputError(f"{where}: expects the unknown rule '{rule}'.", suggest(str(rule), rulebook.rules))
        refuse_judged(rule, rulebook, f"{where}: ")
    if types and "violate" not in expect.values():
        raise InputError(f"{where}: lists violations, but expects none.", "Expect `violate`, or remove the list.")
    return Example(file, trace, expect, None if types is None else sorted(set(map(str, types))))


def refuse_judged(rule: str, rulebook: Rulebook, where: str = "") -> None:
    if rulebook.rules[rule].is_judged:
        remedy = "Import the trace, give it a `trace label`, and run `trace judge` and `trace rules score`."
        raise InputError(f"{where}a model judges {rule}, and only stored traces have its answers.", remedy)


def _check_spelling(example: Example, project: Project) -> None:
    """Refuse a misspelt tool or argument, with which any rule would pass the example."""
    where = f"{example.file}: {example.trace.trace_id}"
    for event in example.trace.events:
        if tool := event.native_tool and meant_tool(event.native_tool, project.tools):
            remedy = f"Did you mean '{tool}'? If it is a tool of its own, add it to `tools` in {SETTINGS_FILE}."
            raise InputError(f"{where}: '{event.native_tool}' is no known tool.", remedy)
        arguments = event.args or {}
        if event.tool in ("bash", "read", "write", "edit", "task") and not arguments.keys() & _ARGUMENTS:
            for name in arguments:
                if right := meant(name, _ARGUMENTS):
                    raise InputError(f"{where}: {event.tool} has no argument '{name}'.", f"Did you mean '{right}'?")


def accepts(expected: str, found: str) -> bool:
    return found == expected or (found, expected) == ("n/a", "pass")


def _checks(example: Example, result: TraceResult) -> Iterator[ExampleResult]:
    types = sorted({violation.type for violation in result.violations if violation.rule in example.expect})
    for rule, expected in example.expect.items():
        found: str = result.rules[rule]
        ok = accepts(expected, found)
        if ok and found == "violate" and example.types not in (None, types):
            ok, expected, found = False, ", ".join(example.types or ["no violation"]), ", ".join(types)
        violations = [violation for violation in result.violations if violation.rule == rule]
        yield ExampleResult(example.file, example.trace.trace_id, rule, expected, found, ok, violations)
