"""What a comparison returns, of cases or of periods."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Change = Literal["worse", "better", "same", "only_a", "only_b"]
FailOn = Literal["regression", "significant", "never"]


@dataclass(frozen=True)
class SideSummary:
    """One side's traces of one case. `cost` and `seconds` are means per trace, where the source has them."""

    traces: int
    passed: int
    pass_rate: float
    cost: float | None
    seconds: float | None
    failures: list[str]
    cost_estimated: bool
    unpriced_models: list[str]
    interval: tuple[float, float]


@dataclass(frozen=True)
class ComparedCall:
    """A tool call in one trace. `seq` and `call` are None where the trace has no more calls."""

    trace_id: str
    seq: int | None
    call: str | None


@dataclass(frozen=True)
class Divergence:
    """The first call, counted from 1, in which a trace of each side differs."""

    number: int
    a: ComparedCall
    b: ComparedCall


@dataclass(frozen=True)
class CaseComparison:
    """One case on both sides.

    Traces with no case are paired by their first `prompt`. `driver`, `agent` and `model` are set where they split a
    case.
    """

    case_path: str | None
    prompt: str | None
    agent: str | None
    model: str | None
    driver: str | None
    change: Change
    a: SideSummary | None
    b: SideSummary | None
    first_difference: Divergence | None
    ok: bool
    p_value: float | None = None
    could_be_chance: bool | None = None


@dataclass(frozen=True)
class Total:
    """One side's mean pass rate and the sums of one run.

    They are over the cases that both sides have, each weighing the same.
    """

    kind: str
    name: str
    traces: int
    pass_rate: float
    cost: float | None
    seconds: float | None
    cost_estimated: bool
    unpriced_models: list[str]
    interval: tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """The result of `trace compare`. `p_value` and `could_be_chance` are about all cases together."""

    a: Total
    b: Total
    cases: list[CaseComparison]
    warnings: list[str]
    errors: list[str]
    ok: bool
    p_value: float
    could_be_chance: bool


@dataclass(frozen=True)
class ComparedPeriod:
    """One side: the traces that began from `since` on and before `until`, where these are not None."""

    kind: str
    name: str
    since: datetime | None
    until: datetime | None
    traces: int


@dataclass(frozen=True)
class Rate:
    """Of the traces that a rule `judged` on one side, those that `violated` it, with the rate's 95% `interval`."""

    judged: int
    violated: int
    rate: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class RuleComparison:
    """One rule on both sides. A side is None where the rule judged nothing, and there is then no test."""

    rule: str
    change: Change
    a: Rate | None
    b: Rate | None
    p_value: float | None
    could_be_chance: bool | None
    ok: bool


@dataclass(frozen=True)
class PeriodComparison:
    """The result of `trace compare` for two periods."""

    a: ComparedPeriod
    b: ComparedPeriod
    rules: list[RuleComparison]
    warnings: list[str]
    errors: list[str]
    ok: bool
