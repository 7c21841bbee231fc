"""What a diff returns."""

from dataclasses import dataclass
from typing import Literal

from replay.evaluation.results import RuleVerdict, TraceVerdict, Violation


@dataclass(frozen=True, slots=True)
class Flip:
    """A change in one rule's verdict on one trace.

    A rule that does not judge the trace, or does not exist, says `n/a`. `violations` are those of the side that has
    any, and `reason` is why a side is `unknown`. `label` is the right answer, if that is known.
    """

    trace_id: str
    rule: str
    old: RuleVerdict
    new: RuleVerdict
    effect: Literal["fixed", "regressed"] | None
    case_path: str | None
    violations: list[Violation]
    reason: str | None
    label: Literal["pass", "violate"] | None
    labelled_by: Literal["label", "case"] | None
    note: str | None
    ok: bool


@dataclass(frozen=True, slots=True)
class TraceFlip:
    """A trace whose own verdict changed though no rule's did, as by a new severity or a case that went stale.

    `violations` are the errors of the side that fails.
    """

    trace_id: str
    case_path: str | None
    old: TraceVerdict
    new: TraceVerdict
    violations: list[Violation]
    reason: str | None
    ok: bool


@dataclass(frozen=True, slots=True)
class ViolationChange:
    """A violation that came or went under a verdict that is `violate` in both versions. A new wording is no change."""

    trace_id: str
    case_path: str | None
    change: Literal["appeared", "vanished"]
    violation: Violation


@dataclass(frozen=True, slots=True)
class ViolationRevision:
    """A violation that both versions find, but with another event, message, severity or type.

    Unless only its message differs, its two forms are also among the `ViolationChange`s.
    """

    trace_id: str
    case_path: str | None
    old: Violation
    new: Violation


@dataclass(frozen=True, slots=True)
class UnmetLabel:
    """A right answer that a rule gave in neither version, though the change reaches the rule."""

    trace_id: str
    case_path: str | None
    rule: str
    verdict: RuleVerdict
    label: Literal["pass", "violate"]
    labelled_by: Literal["label", "case"]
    note: str | None


@dataclass(frozen=True, slots=True)
class RuleChange:
    """A rule that the change can reach, with how many traces violate it in each version.

    One that is `affected` has the same file, but its views, phrases or settings may differ. `file` is its path from
    the root, if the new version has it there.
    """

    rule: str
    change: Literal["added", "removed", "changed", "affected"]
    file: str | None
    old_violating: int
    new_violating: int


@dataclass(frozen=True, slots=True)
class DiffSummary:
    """The counts of a diff."""

    traces: int
    flips: int
    fixed: int
    regressed: int
    trace_flips: int
    appeared: int
    vanished: int
    undated: int


@dataclass(frozen=True, slots=True)
class Diff:
    """The result of `trace diff`.

    `errors` tell of case files that are broken in the new version. `ok` is true where the command exits 0.
    `dead_rules` found something, or an error, or decided something, and now do not on any trace.
    """

    old: str
    new: str
    summary: DiffSummary
    flips: list[Flip]
    trace_flips: list[TraceFlip]
    violation_changes: list[ViolationChange]
    rules: list[RuleChange]
    added_rules: list[str]
    removed_rules: list[str]
    warnings: list[str]
    errors: list[str]
    ok: bool
    dead_rules: list[str]
    revisions: list[ViolationRevision]
    unmet_labels: list[UnmetLabel]
