"""Stored traces put to work. Only the names in `__all__` are public."""

from replay.differences import Diff, DiffSummary, Flip, RuleChange, TraceFlip, ViolationChange
from replay.diffing import diff
from replay.results import (
    Baseline,
    BaselineChange,
    CaseResult,
    Evaluation,
    Figures,
    Group,
    Summary,
    TraceResult,
    Violation,
)
from replay.scoring import evaluate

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
    "Violation",
    "ViolationChange",
    "diff",
    "evaluate",
]
