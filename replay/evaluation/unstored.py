"""Verdicts on traces that are in no store, such as examples."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import TraceResult
from tracestore.backends.local import LocalBackend
from tracestore.config.project import Project
from tracestore.model.events import Trace
from tracestore.query.snapshot import open_snapshot


def score_unstored(
    traces: Sequence[Trace], project: Project, rulebook: Rulebook, rules: Sequence[str] = (), profile: str | None = None
) -> list[TraceResult]:
    """The result of each of `traces`, in their order, whatever their ids."""
    numbered = (replace(trace, trace_id=str(number)) for number, trace in enumerate(traces))
    with tempfile.TemporaryDirectory(prefix="trace-examples-") as scratch:
        backend = LocalBackend(Path(scratch))
        ingest(backend, numbered, Redactor(project.settings.redact, {}), project.settings.tools)
        with open_snapshot(backend) as snapshot:
            evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
            evaluation = evaluate_snapshot(snapshot, evaluators, figures=False)
            return sorted(evaluation.traces, key=lambda result: int(result.trace_id))
