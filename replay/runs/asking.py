"""Whether a live agent waits for approval, by the views and phrases that will score its trace."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from replay.evaluation.scorer import build_views
from tracestore.backends.local import LocalBackend
from tracestore.config.project import Project
from tracestore.model.events import Event, Trace
from tracestore.query.snapshot import open_snapshot

# A question that got its answer within the turn waits for no other.
_QUERY = "SELECT 1 FROM approval_requests JOIN events USING (trace_id, seq) WHERE reply IS NULL"


def asked_for_approval(project: Project, trace: Trace) -> bool:
    """Whether the agent's last reply is a request for approval that the person has not answered."""
    heard = max((event.seq for event in trace.events if event.author == "human"), default=-1)
    said = [event for event in trace.events if event.seq > heard and _is_to_the_person(event)]
    if not said:
        return False
    reply = Trace(trace.trace_id, trace.source)
    for event in said:
        if event.batch == said[-1].batch:
            reply.append(replace(event))
    evaluators, settings = Evaluators.load(project, Rulebook.load(project)), project.settings
    with tempfile.TemporaryDirectory(prefix="trace-reply-") as scratch:
        backend = LocalBackend(Path(scratch))
        ingest(backend, [reply], Redactor(settings.redact, os.environ), settings.tools)
        with open_snapshot(backend) as snapshot:
            build_views(snapshot, evaluators, _QUERY)
            return bool(snapshot.rows(_QUERY))


def _is_to_the_person(event: Event) -> bool:
    return event.depth == 0 and bool(event.text) and (event.author == "agent" or event.tool == "question")
