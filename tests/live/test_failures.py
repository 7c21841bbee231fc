"""What is kept, and what is said, when a run goes wrong. The fixture checks that no process outlives it."""

import signal

import pytest

from tests.live.harness import answers, reads, runs, wait_until
from tests.support.examples import API_KEY, CODE_STANDARD

# The first `sleep` leaves its parent's session, as a server that an agent starts might.
STUCK = [reads(CODE_STANDARD), runs(f"echo {API_KEY}; (setsid sleep 601 >/dev/null 2>&1 &); touch made; sleep 602")]


def stuck_recorder(live):
    live.case(STUCK, timeout=600_000)
    live.case([answers()], name="later")
    recorder = live.start("record", "--scripted")
    wait_until(lambda: live.running("602"), "the command to start")
    wait_until(lambda: "sleep 602" in next(live.store.glob(".*.journal")).read_text(), "the journal")
    return recorder


def test_a_timeout_keeps_the_trace_and_the_run_goes_on(live):
    live.case([*STUCK, answers()], [answers()], timeout=8000)
    live.case([answers()], name="later")
    assert "timeout: turn 1: took over 8 s" in live.record(status=1).out
    assert live.rows("SELECT outcome, prompts FROM traces ORDER BY started_at") == [("timeout", 1), ("completed", 1)]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.thorough)])
def test_a_signal_keeps_what_arrived(live, number):
    recorder = stuck_recorder(live)
    recorder.send_signal(number)
    done = live.finish(recorder)
    assert (done.status, done.err.splitlines()[-1]) == (2, "error: Interrupted.")
    assert live.rows("SELECT outcome FROM traces") == [("interrupted",)]
    assert live.calls() == [("read", "ok"), ("bash", "unfinished")]
    assert live.rows("SELECT files[1].path FROM events WHERE kind = 'file'") == [("made",)]
    assert not list(live.store.glob(".*.journal"))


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
def test_an_unknown_agent_skips_only_its_cases(live):
    live.case([answers()], agent="OpenAgnet")
    live.case([answers()], agent="OpenAgnet", name="doomed")
    live.case([answers()], name="later")
    done = live.record(status=2)
    assert "has no agent 'OpenAgnet'" in done.err
    assert "Did you mean 'OpenAgent'?" in done.err
    assert "doomed" not in done.err
    assert "Skipped 2 cases: there is no agent OpenAgnet" in done.err
    assert live.rows("SELECT case_path FROM traces") == [("evals/later.yaml",)]


@pytest.mark.thorough
def test_an_unknown_model_skips_only_its_cases(live):
    live.case([answers()])
    with live.own_model(answers()):
        done = live.record("--model", "own/n", "--model", "own/m", status=2)
    assert done.err.startswith("Models: own/n (1), own/m (1).")
    assert "does not offer the model 'own/n'.\nDid you mean 'own/m'?" in done.err
    assert live.rows("SELECT model FROM traces") == [("own/m",)]


@pytest.mark.thorough
def test_a_refused_key_skips_the_cases_of_its_model(live):
    live.case([{"error": {"status": 401, "message": "Bad key"}}])
    live.case([answers()], name="later")
    live.case([answers()], name="other")
    live.write("evals/other.script.yaml", {"model": "other", "turns": [{"replies": [answers()]}]})
    done = live.record(status=2)
    assert "refused: " in done.err
    assert "Bad key" in done.err
    assert "opencode auth login" in done.err
    assert "later" not in done.err
    assert live.rows("SELECT case_path FROM traces") == [("evals/other.yaml",)]


@pytest.mark.thorough
def test_another_model_error_fails_only_its_case(live):
    live.case([reads(CODE_STANDARD), {"error": {"status": 400, "message": "Too odd"}}])
    live.case([answers()], name="later")
    assert "Too odd" in live.record(status=1).out
    assert live.rows("SELECT outcome FROM traces ORDER BY started_at") == [("error",), ("completed",)]


@pytest.mark.thorough
def test_a_script_that_runs_out_is_named(live):
    live.case([reads(CODE_STANDARD)])
    assert "evals/case.yaml: The script has no reply left for turn 1." in live.record(status=2).err
    assert live.calls() == [("read", "ok")]
