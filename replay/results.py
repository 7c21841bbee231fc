"""What scoring returns."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Violation:
    """`seq` is the event that it points at, if any. `expected` means that the case asks for it."""

    rule: str
    type: str
    severity: Literal["error", "warning", "info"]
    seq: int | None
    message: str
    expected: bool


@dataclass(frozen=True, slots=True)
class TraceResult:
    """`reason` explains a verdict that the violations do not."""

    trace_id: str
    case_path: str | None
    agent: str | None
    model: str | None
    verdict: Literal["pass", "fail", "inconclusive"]
    reason: str | None
    rules: dict[str, Literal["pass", "violate", "n/a", "unknown"]]
    violations: list[Violation]


@dataclass(frozen=True, slots=True)
class Summary:
    """`undated` traces were left out by `since` or `until`, and are not among `traces`."""

    traces: int
    passed: int
    failed: int
    inconclusive: int
    undated: int


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`traces` are oldest first. `errors` tell of broken case files. `ok` is true where the command exits 0."""

    summary: Summary
    traces: list[TraceResult]
    warnings: list[str]
    errors: list[str]
    ok: bool
