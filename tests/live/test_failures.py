"""What is kept, and what is said, when a run goes wrong. The fixture checks that no process outlives it."""

import os
import signal

import pytest

from tests.live.harness import ON_ONE_SERVER, wait_until
from tests.support.examples import API_KEY, CODE_STANDARD
from tests.support.scripts import CALLS, answers, reads, runs, write_case

# The first `sleep` leaves its parent's session, as a server that an agent starts might.
STUCK = [reads(CODE_STANDARD), runs(f"echo {API_KEY}; (setsid sleep 601 >/dev/null 2>&1 &); touch made; sleep 602")]


def stuck_recorder(live):
    live.case(STUCK, timeout=600_000)
    live.case([answers()], name="later")
    recorder = live.start("record", "--scripted", "--no-evaluators")
    wait_until(lambda: live.running("602"), "the command to start")
    wait_until(lambda: "sleep 602" in next(live.store.glob(".*.journal")).read_text(), "the journal")
    return recorder


def test_a_timeout_stops_the_agent_and_keeps_the_trace(live):
    live.case([*STUCK, answers()], [answers()], timeout=8000)
    live.record("--scripted", "--no-evaluators", status=1)
    assert live.rows("SELECT outcome, outcome_reason, prompts FROM traces") == [("timeout", "turn 1: took over 8 s", 1)]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]


@ON_ONE_SERVER
def test_a_signal_stops_the_agent_and_keeps_what_arrived(trace, server, record):
    write_case(trace.root, [answers()], timeout=600_000)
    server.model.will_give(reads(CODE_STANDARD), runs(f"touch made; kill -INT {os.getpid()}; sleep 602"))
    assert record("--no-evaluators", status=2).err.splitlines()[-1] == "error: Interrupted."
    assert trace.rows("SELECT outcome, files[1].path FROM events WHERE kind = 'file'") == [("interrupted", "made")]
    assert trace.rows(CALLS) == [("read", "ok"), ("bash", "unfinished")]


@pytest.mark.thorough
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_also_ends_the_recorder_s_own_server(live, number):
    recorder = stuck_recorder(live)
    recorder.send_signal(number)
    done = live.finish(recorder)
    assert (done.status, done.err.splitlines()[-1]) == (2, "error: Interrupted.")
    assert live.rows("SELECT outcome FROM traces") == [("interrupted",)]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]
    assert live.rows("SELECT files[1].path FROM events WHERE kind = 'file'") == [("made",)]
    assert not list(live.store.glob(".*.journal"))


@pytest.mark.thorough
def test_a_dead_server_keeps_what_arrived(live):
    recorder = stuck_recorder(live)
    for server in live.running("serve"):
        server.kill()
    done = live.finish(recorder)
    assert done.status == 2
    assert "does not answer" in done.err
    assert live.rows("SELECT outcome, outcome_reason FROM traces") == [("error", "the OpenCode server died")]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]


@pytest.mark.thorough
def test_the_journal_of_a_killed_recorder_becomes_a_trace(live):
    recorder = stuck_recorder(live)
    [journal] = live.store.glob(".*.journal")
    assert (live("compact").status, journal.exists()) == (0, True)
    recorder.kill()
    live.finish(recorder)
    wait_until(lambda: not live.processes(), "the watchdog")
    assert API_KEY not in journal.read_text()

    assert "Recovered ses_" in live("compact").err
    assert live.rows("SELECT outcome, case_path FROM traces") == [("interrupted", "evals/case.yaml")]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]
    assert not journal.exists()


@pytest.mark.thorough
def test_a_signal_ends_a_start_that_hangs(live):
    started = live.folder / "started"
    plugin = f"export const Slow = async () => {{ await Bun.write('{started}', ''); await new Promise(() => {{}}); }};"
    live.write(".opencode/plugin/slow.js", plugin)
    live.case([answers()])
    recorder = live.start("record", "--scripted")
    wait_until(started.exists, "the plugin")
    recorder.send_signal(signal.SIGTERM)
    assert live.finish(recorder).err.splitlines()[-1] == "error: Interrupted."


@pytest.mark.thorough
def test_a_script_that_runs_out_is_named(live):
    live.case([reads(CODE_STANDARD)])
    assert "evals/case.yaml: The script has no reply left for turn 1." in live.record(status=2).err
    assert live.calls() == [("read", "ok")]


@pytest.mark.thorough
def test_a_tool_that_cannot_load_is_opencodes_error_and_fails_no_case(live):
    live.write(".opencode/tool/broken.ts", 'export { default } from "an-absent-package"')
    live.case([answers()])
    done = live.record(status=2)
    assert ("Cannot find package 'an-absent-package'" in done.err, live.rows("FROM traces")) == (True, [])
