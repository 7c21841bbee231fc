"""Each step of each command that writes is failed in turn: nothing acknowledged is lost, and nothing is doubled."""

import shutil

import pytest

from tests.faults.opencode import REPLY, serve_opencode
from tests.faults.sweep import Sweep
from tests.support.examples import says, user, written
from tests.support.projects import skip_rehearsal

PROMPT = "Say something."


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.thorough)], ids=["faults in turn", "every fault"])
def sweep(request, trace, forked):
    return Sweep(trace, forked, every_fault=request.param)


@pytest.fixture
def opencode():
    with serve_opencode() as server:
        yield server


@pytest.fixture
def record(trace, opencode, monkeypatch):
    skip_rehearsal(monkeypatch)
    case = trace.write("evals/case.yaml", {"prompt": PROMPT})
    return ["record", case, "--url", opencode.url, "--in-place", "--no-evaluators"]


def as_written(texts):
    return [written(key, user(prompt), says(reply)) for key, (prompt, reply) in texts.items()]


def versions(version, *ids):
    return {key: [f"{version} prompt of {key}", f"{version} reply of {key}"] for key in ids}


def check_change(sweep, command, before, after, statuses_of_a_rerun=(0,)):
    for ended in sweep.run(*command):
        traces = sweep.look().traces
        if ended.status == 0:
            assert traces == after
        for key in {*traces, *before, *after}:
            assert traces.get(key) in (before.get(key), after.get(key))
        status, traces = sweep.rerun(*command)
        assert (status in statuses_of_a_rerun, traces) == (True, after)


def test_an_import_that_makes_the_store(trace, sweep):
    after = versions("new", "a", "b")
    check_change(sweep, ["import", trace.write("log.json", as_written(after))], {}, after)


def test_an_import_that_adds_replaces_and_meets_a_deleted_trace(trace, sweep):
    trace.add(*as_written(versions("old", "replaced", "neighbour", "deleted")))
    trace("delete", "deleted", "--yes")
    log = trace.write("log.json", as_written(versions("new", "replaced", "added", "deleted")))
    before = versions("old", "replaced", "neighbour")
    check_change(sweep, ["import", log], before, before | versions("new", "replaced", "added"))


def test_a_deletion(trace, sweep):
    before = versions("old", "deleted", "neighbour")
    trace.add(*as_written(before))
    # Once the marker is there, the id is unknown. The bytes must go all the same.
    check_change(
        sweep, ["delete", "deleted", "--yes"], before, versions("old", "neighbour"), statuses_of_a_rerun=(0, 2)
    )


@pytest.mark.thorough
def test_a_redaction(trace, sweep):
    before = versions("old", "secret", "neighbour")
    trace.add(*as_written(before))
    trace.write("evals/trace.yaml", {"redact": ["prompt of secret"]})
    check_change(sweep, ["redact"], before, before | {"secret": ["old [REDACTED:custom]", "old reply of secret"]})


def test_a_compaction_of_small_files_doubles_and_a_deleted_trace(trace, sweep):
    trace.add(*as_written(versions("old", "replaced", "neighbour", "deleted")))
    shutil.copytree(trace.store, "branch")
    trace("delete", "deleted", "--yes")
    trace.add(*as_written(versions("new", "replaced")))
    shutil.copytree("branch", trace.store, dirs_exist_ok=True)
    assert sweep.look().doubled == {"replaced", "neighbour", "deleted"}
    traces = versions("old", "neighbour") | versions("new", "replaced")
    check_change(sweep, ["compact"], traces, traces)


def test_a_recovery(trace, forked, sweep, record):
    rehearsal = forked(*record, "--store", "rehearsal").steps
    last_entry = max(n for n, step in enumerate(rehearsal) if step.call == "write" and step.path.endswith(".journal"))
    forked(*record, fault="kill in a write", step=last_entry)
    check_change(sweep, ["compact"], {}, {"recorded": [PROMPT, REPLY, "interrupted"]})


def test_a_recording(trace, sweep, opencode, record):
    before = versions("old", "neighbour")
    trace.add(*as_written(before))
    whole = [PROMPT, REPLY]
    cut_off = [[*whole[:count], "interrupted"] for count in range(3)]
    for ended in sweep.run(*record, "--debug"):
        assert sweep.look().traces in [before | {"recorded": whole}, *[before] * (ended.status != 0)]

        opencode.next_session = "again"
        status, traces = sweep.rerun(*record)
        opencode.next_session = "recorded"
        recovered = traces.get("recorded", [])
        assert (status, traces | {"recorded": recovered}) == (0, before | {"recorded": recovered, "again": whole})
        assert recovered in ([], *cut_off, whole)
        # `--debug` shows an event once the journal has it.
        assert {text for text in whole if text in ended.err} <= {*recovered}
        assert recovered == whole or "recording.ended" not in ended.err
