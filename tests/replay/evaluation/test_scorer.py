"""Every command gets its verdicts from the one scorer, and so in the same batches."""

from pathlib import Path

import pytest

from replay.evaluation import batches
from tests.support.examples import OWN_RULES_ONLY, written
from tracestore.backends.local import LocalBackend
from tracestore.query.reader import read

SEES_ALL_SIX = "SELECT trace_id FROM traces QUALIFY count(*) OVER () = 6"


@pytest.fixture
def six(trace):
    """Two files of three traces, of which `t5` is the newest."""
    for days in (range(3), range(3, 6)):
        trace.store_written(*(written(f"t{n}", started_at=f"2026-03-0{n + 1}T10:00Z") for n in days))


@pytest.mark.usefixtures("six")
@pytest.mark.parametrize(("header", "fired"), [("", 6), ("/*\ncompares_traces: false\n*/\n", 0)])
def test_evaluate_and_rules_score_cut_the_same_batches(trace, monkeypatch, header, fired):
    monkeypatch.setattr(batches, "BATCH_EVENTS", 6)
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/own.sql", header + SEES_ALL_SIX)
    assert trace.json("evaluate", "--rule", "own")["summary"]["failed"] == fired
    assert [rule["fired"] for rule in trace.json("rules", "score", "--rule", "own")["rules"]] == [fired]


@pytest.mark.usefixtures("six")
@pytest.mark.parametrize(("failing", "worked"), [(1, 2), (6, 6)])
def test_an_error_in_gathering_a_batch_ends_the_work(trace, monkeypatch, failing, worked):
    monkeypatch.setattr(batches, "BATCH_EVENTS", 1)
    done = []

    def work(batch):
        done.append(batch.count())
        return len(done)

    def gather(_, number):
        if number == failing:
            raise OSError(28, "No space left on device")

    with read(trace.store) as snapshot, pytest.raises(OSError, match="No space"):
        batches.in_batches(snapshot, work, gather, None)
    assert done == [1] * worked


@pytest.mark.usefixtures("six")
def test_a_waiting_reader_gets_the_newest_first_and_skips_what_has_gone(trace, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 2)
    monkeypatch.setattr(batches, "BATCH_EVENTS", 12)
    with read(trace.store) as snapshot:
        by_file = snapshot.selected_by_file()

    def each_batch():
        return (batch.trace_ids() for batch in batches.each_batch(LocalBackend(trace.store), by_file))

    assert list(each_batch()) == [["t4", "t5"], ["t3"], ["t0", "t1", "t2"]]
    begun = each_batch()
    next(begun)
    Path(next(iter(by_file))).unlink()
    assert list(begun) == [["t3"]]
