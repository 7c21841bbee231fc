"""What scoring returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

RuleVerdict = Literal["pass", "violate", "n/a", "unknown"]
TraceVerdict = Literal["pass", "fail", "inconclusive"]
RULE_VERDICTS = get_args(RuleVerdict)


@dataclass(frozen=True, slots=True)
class Violation:
    """A fault that a rule found in a trace.

    `seq` is the event that it points at, if any. `expected` means that the case asks for it.
    """

    rule: str
    type: str
    severity: Literal["error", "warning", "info"]
    seq: int | None
    message: str
    expected: bool


def violation_name(violation: Violation) -> str:
    return violation.rule if violation.type == violation.rule else f"{violation.rule}/{violation.type}"


@dataclass(frozen=True, slots=True)
class Figures:
    """A row of the view `figures`, or a group's means. None is what the source does not show.

    `cost` is at least in part from list prices if `cost_estimated`, and leaves out calls to the `unpriced_models`.
    """

    seconds: float | None
    model_seconds: float | None
    tool_seconds: float | None
    tool_calls: float
    input_tokens: float | None
    output_tokens: float | None
    cost: float | None
    context_to_change_seconds: float | None
    approved_by: list[str]
    approvals: float
    cost_estimated: bool = False
    unpriced_models: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Group:
    """The traces of one agent, model or both, with their pass rate and mean `figures`.

    An agent has a group for each `driver` that it ran on. A model's group has none.
    """

    grouped_by: Literal["agent", "model", "both"]
    agent: str | None
    model: str | None
    traces: int
    pass_rate: float
    figures: Figures
    driver: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class CaseResult:
    """One case on one driver, agent, model and prompt. It is `flaky` if it both passed and failed within one run."""

    case_path: str
    agent: str | None
    model: str | None
    prompt_variant: str | None
    traces: int
    passed: int
    pass_rate: float
    flaky: bool
    driver: str | None = field(default=None, kw_only=True)
    interval: tuple[float, float] = field(default=(0.0, 1.0), kw_only=True)


@dataclass(frozen=True, slots=True)
class TraceResult:
    """The verdict on one trace, and each rule's.

    `reason` explains a verdict that the violations do not, and `unknown` each rule that could not tell. It is `ok`
    unless it makes the command exit 1. `title` names a trace that has no case: its own title, else how its first prompt
    begins. `driver` is the trace's `source`.
    """

    trace_id: str
    case_path: str | None
    agent: str | None
    model: str | None
    verdict: TraceVerdict
    reason: str | None
    rules: dict[str, RuleVerdict]
    violations: list[Violation]
    unknown: dict[str, str]
    figures: Figures | None
    ok: bool
    title: str | None = field(default=None, kw_only=True)
    driver: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Summary:
    """The counts of an evaluation.

    `undated` traces were left out by `since` or `until`, and are not among `traces`. `unknown` counts rules' answers,
    not traces.
    """

    traces: int
    passed: int
    failed: int
    inconclusive: int
    undated: int
    unknown: int


@dataclass(frozen=True, slots=True)
class BaselineChange:
    """An entry that differs. `old` is None if it is new, and `new` if it has gone.

    `appeared` and `vanished` name violations, or `unknown RULE`. `trace_id` is set for an entry with no case.
    """

    case_path: str | None
    agent: str | None
    model: str | None
    prompt_variant: str | None
    trace_id: str | None
    old: TraceVerdict | None
    new: TraceVerdict | None
    appeared: list[str]
    vanished: list[str]
    trace_ids: list[str]
    ok: bool
    driver: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Baseline:
    """How an evaluation differs from its baseline.

    `unselected` entries lie outside the selection, and were neither compared nor rewritten. `superseded` are the ids of
    traces that a later run or attempt has replaced.
    """

    changes: list[BaselineChange]
    unchanged: int
    unselected: int
    superseded: list[str]
    updated: bool


@dataclass(frozen=True, slots=True)
class Untested:
    """A file that no trace vouches for: a case that is `unrecorded`, or a prompt that has `changed` since.

    It is `ok` unless it makes the command exit 1.
    """

    path: str
    why: Literal["unrecorded", "changed"]
    ok: bool


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The result of `trace evaluate`.

    `traces` are oldest first. `errors` tell of broken case files, or that nothing was judged.
    `ok` is true where the command exits 0.
    """

    summary: Summary
    traces: Sequence[TraceResult]
    cases: list[CaseResult]
    groups: list[Group]
    warnings: list[str]
    errors: list[str]
    ok: bool
    baseline: Baseline | None = None
    untested: list[Untested] = field(default_factory=list)
