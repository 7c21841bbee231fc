"""Stored traces put to work. Only the names in `__all__` are public."""

from replay.results import CaseResult, Evaluation, Figures, Group, Summary, TraceResult, Violation
from replay.scoring import evaluate

__all__ = ["CaseResult", "Evaluation", "Figures", "Group", "Summary", "TraceResult", "Violation", "evaluate"]
