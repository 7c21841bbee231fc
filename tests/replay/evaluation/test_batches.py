"""A big selection is scored in batches and reported page by page, and comes out the same."""

import json

import pytest

from evaluators.engine import ledger
from replay.evaluation import batches, result_reader
from tests.support.examples import ROOT, SAMPLE_COMMANDS, bash, forbids, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracecli.reports.formats import oac
from tracecli.viewer.data import report_data


def in_small_pieces(monkeypatch, events):
    monkeypatch.setattr(batches, "BATCH_EVENTS", events)
    monkeypatch.setattr(ledger, "MANY_TRACES", 1)
    for module in (result_reader, oac, report_data):
        monkeypatch.setattr(module, "_PAGE", 7)


@pytest.mark.xdist_group("samples")
@pytest.mark.parametrize("command", SAMPLE_COMMANDS)
def test_the_sample_traces_come_out_the_same(sample_reports, trace, monkeypatch, command):
    monkeypatch.chdir(ROOT)
    [(events,)] = trace.rows("SELECT count(*) FROM events")
    in_small_pieces(monkeypatch, events // 2 + 1)
    assert json.loads(trace(*SAMPLE_COMMANDS[command]).out) == json.loads(sample_reports[command].out)


@pytest.fixture
@prepared_once
def thirty(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/own.sql", forbids("rm"))
    for file in range(3):
        days = range(file, 30, 3)  # so that the files' order is not that of the report
        trace.store_written(
            *(written(f"t{n}", bash("rm a" if n % 4 else "ls"), started_at=f"2026-03-{n + 1:02}T10:00Z") for n in days)
        )


@pytest.mark.usefixtures("thirty")
@pytest.mark.parametrize(
    "style",
    [
        "text",
        "junit",
        "oac",
        *(pytest.param(each, marks=pytest.mark.thorough) for each in ("csv", "markdown", "github", "html")),
    ],
)
def test_every_format_comes_out_the_same(trace, monkeypatch, style):
    """All are written from the same tables, so those that read only the verdicts need not fill them in batches."""
    arguments = "evaluate", "--no-cache", "--format", style, "--rule", "own", "--since", "2026-03-03"
    whole = trace(*arguments)
    assert (whole.status, "t29" in whole.out) == (1, True)
    in_small_pieces(monkeypatch, 14 if style in ("text", "html", "oac") else batches.BATCH_EVENTS)
    assert trace(*arguments) == whole


def test_an_attempt_is_set_aside_for_one_in_another_batch(trace, monkeypatch):
    use_own_rules_only(trace)
    trace.write("evals/rules/own.sql", forbids("rm"))
    trace.write("evals/a.yaml", {"prompt": "Hello"})
    facts = {"case": "evals/a.yaml", "run_id": "r", "asked_agent": "openagent", "trace_model": "m"}
    cut_short = {"retried": True, "outcome": "error", "outcome_reason": "turn 1"}
    trace.store_written(written("first", started_at="2026-03-01T10:00Z"), **facts, **cut_short)
    trace.store_written(written("second", started_at="2026-03-01T11:00Z"), **facts)
    in_small_pieces(monkeypatch, 2)
    results = trace.results("--rule", "own")
    assert [(each["verdict"], each["ok"]) for each in results.values()] == [("inconclusive", True), ("pass", True)]
