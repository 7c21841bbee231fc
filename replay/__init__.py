"""Stored traces put to work. Only the names in `__all__` are public."""

from replay.diffs.diff import diff
from replay.diffs.results import (
    Diff,
    DiffSummary,
    Flip,
    RuleChange,
    TraceFlip,
    UnmetLabel,
    ViolationChange,
    ViolationRevision,
)
from replay.evaluation.evaluate import evaluate
from replay.evaluation.results import (
    Baseline,
    BaselineChange,
    CaseResult,
    Evaluation,
    Figures,
    Group,
    Summary,
    TraceResult,
    Untested,
    Violation,
)
from replay.traces.sql import query

__all__ = [
    "Baseline",
    "BaselineChange",
    "CaseResult",
    "Diff",
    "DiffSummary",
    "Evaluation",
    "Figures",
    "Flip",
    "Group",
    "RuleChange",
    "Summary",
    "TraceFlip",
    "TraceResult",
    "UnmetLabel",
    "Untested",
    "Violation",
    "ViolationChange",
    "ViolationRevision",
    "diff",
    "evaluate",
    "query",
]
