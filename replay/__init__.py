"""Stored traces put to work. Only the names in `__all__` are public."""

from replay.results import Evaluation, Summary, TraceResult, Violation
from replay.scoring import evaluate

__all__ = ["Evaluation", "Summary", "TraceResult", "Violation", "evaluate"]
