"""An evaluation as one HTML file: the overview, and the traces that did not pass."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from recorder.ingest.redaction import Redactor
from replay import Evaluation
from tracecli.reports.base import Check, Report
from tracecli.reports.baseline import BaselineReport
from tracecli.viewer.data.index import Record
from tracecli.viewer.data.overview import Filters, Order, Overview, filtered
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.redacting import redacted_transcript
from tracecli.viewer.data.report_data import Sample, read_report_data
from tracecli.viewer.render.environment import render
from tracecli.viewer.render.links import ReportLinks
from tracecli.viewer.render.transcript import TranscriptLayout
from tracestore import Store

_MOST_ROWS = 200
# On standard output it may reach a CI log, which obeys these. As character references they read the same.
_WORKFLOW_COMMAND = re.compile(r"(?m)(^[^\S\n]*):(?=:)|(#)#(?=\[)")


def html_report(report: Report, evaluation: Evaluation, store: Store, rules_dirs: Sequence[Path]) -> str:
    """The page. Times are in UTC, so that the bytes are the same wherever it is made."""
    data = read_report_data(evaluation, store, rules_dirs, everything=report.everything)
    settings = data.evaluators.project.settings
    redactor = Redactor(settings.redact, os.environ)
    stored = [*data.failing.transcripts, *data.inconclusive.transcripts]
    transcripts = (redacted_transcript(each, redactor, settings.tools) for each in stored)
    shown = {each.trace["trace_id"]: set(each.page.items) for each in stored}
    links = ReportLinks({trace_id: number for number, trace_id in enumerate(shown, 1)}, shown)
    rows = max(len(evaluation.traces), 1) if report.everything else _MOST_ROWS
    with filtered(data.index, Filters(), data.evaluators.project) as overview:
        grids = {"agent": overview.grid("agent", 1, rows), "model": overview.grid("model", 1, rows)}
        changes = Page.of(_baseline_changes(report, links), 1, rows)
        details = redactor.redact([list(check.details) for check, _ in changes.items])
        checks = [
            (replace(check, details=own), link) for (check, link), own in zip(changes.items, details, strict=True)
        ]
        page = render(
            "report.html",
            UTC,
            links=links,
            report=report,
            evaluation=evaluation,
            changes=changes.holding(checks),
            totals=overview.totals,
            series=overview.series(UTC),
            rules=overview.rules(),
            grids={by: grid for by, grid in grids.items() if by == "agent" or len(grid.sides) > 1},
            flaky=Page.of(overview.flaky(), 1, rows),
            failing=_listed(data.failing, overview, redactor),
            inconclusive=_listed(data.inconclusive, overview, redactor),
            evaluators=data.evaluators,
            readings=(TranscriptLayout(transcript, data.evaluators, links) for transcript in transcripts),
        )
    return _WORKFLOW_COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", page)


def _listed(sample: Sample, overview: Overview, redactor: Redactor) -> Page[Record]:
    ids = [transcript.trace["trace_id"] for transcript in sample.transcripts]
    rows = overview.traces(Order(), 1, max(len(ids), 1), ids).items
    return Page(redactor.redact(rows), 1, 1, 0, sample.total)


def _baseline_changes(report: Report, links: ReportLinks) -> list[tuple[Check, str | None]]:
    """The changes from a baseline, each with a link to its trace if the report has that."""
    if not isinstance(report, BaselineReport):
        return []
    changes = sorted(report.baseline.changes, key=lambda change: change.ok)
    return [(report.check(each), next(filter(None, map(links.trace, each.trace_ids)), None)) for each in changes]
