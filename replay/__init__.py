"""Stored traces put to work. Only the names in `__all__` are public."""

from replay.results import Evaluation, Figures, Group, Summary, TraceResult, Violation
from replay.scoring import evaluate

__all__ = ["Evaluation", "Figures", "Group", "Summary", "TraceResult", "Violation", "evaluate"]
