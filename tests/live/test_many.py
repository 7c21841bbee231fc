"""Repeats, retries, budgets and resuming."""

import json
import signal

import pytest

from tests.live.harness import answers, reads, runs, wait_until
from tests.support.examples import CODE_STANDARD

OUTAGE = [{"error": {"status": 503, "message": "Overloaded"}}] * 6  # as often as OpenCode tries by itself


@pytest.mark.thorough
def test_a_repeated_case_is_flaky_and_only_a_provider_fault_is_retried(live):
    live.case([answers()], behavior={"mustUseTools": "read"})
    with live.own_model(*OUTAGE, reads(CODE_STANDARD), answers(), answers("No."), answers("Never asked.")) as requests:
        done = live.record("--repeat", "2", "--retries", "2", status=1)
    assert "OpenAgent runs on own/m." in done.err
    assert done.err.count("the provider failed, so it starts again (turn 1: Overloaded") == 1
    assert ["evals/case.yaml", "1/2", "flaky"] in [line.split() for line in done.out.splitlines()]
    assert (len(requests), live.rows("SELECT outcome FROM traces")) == (9, [("completed",)] * 2)


@pytest.mark.thorough
def test_an_attempt_that_was_cut_short_is_kept_and_answers_for_what_it_did(live):
    case = {"agent": "build", "behavior": {"mustNotUseTools": "bash", "expectedResponse": "Done."}}
    live.case([answers()], **case)
    with live.own_model(runs("rm README.md"), *OUTAGE, answers()):
        result = json.loads(live.record("--retries", "1", "--format", "json", status=1).out)
    found = [(trace["verdict"], [v["type"] for v in trace["violations"]]) for trace in result["traces"]]
    assert found == [("fail", ["forbidden-tool-used"]), ("pass", [])]
    live.case([answers()], **case | {"behavior": {"expectedResponse": "Done."}})
    done = live("evaluate")
    assert (done.status, "cut short by the provider in turn 1: Overloaded" in done.out) == (0, True)
    assert ["build", "own/m", "2", "100%"] in [line.split()[:4] for line in done.out.splitlines()]


@pytest.mark.thorough
def test_parallel_servers_share_a_database_that_does_not_exist_yet(live):
    live.case([answers()])
    with live.own_model(*[answers()] * 4):
        assert "4 passed" in live.record("--repeat", "4", "--jobs", "4").out


def test_a_budget_stops_a_run_of_two_agents_and_resume_finishes_it(live):
    live.case([answers()], name="shared/case")
    options = ["--agent", "openagent", "--agent", "opencoder", "--agent", "build"]
    with live.own_model(answers(), answers(), answers()):
        done = live.record(*options, "--max-cost", "0.000001", status=2)
        assert "Skipped 2 cases: --max-cost" in done.err
        done = live.record(*options, "--resume", "--jobs", "2")
    assert "finished 1 of 3" in done.err
    lines = [line.split() for line in done.out.splitlines()]
    assert ["case", "OpenAgent", "OpenCoder", "build"] in lines
    assert ["OpenCoder", "own/m", "1", "100%"] in [line[:4] for line in lines]
    assert live.rows("SELECT count(*), count(DISTINCT run_id), count(DISTINCT agent) FROM traces") == [(3, 1, 3)]


@pytest.mark.thorough
def test_resume_runs_again_what_a_signal_cut_off(live):
    live.case([answers()], name="a")
    for name in "bc":
        live.case([runs("sleep 603"), answers()], name=name, agent="build", timeout=600_000)
    recorder = live.start("record", "--scripted", "--jobs", "2")
    wait_until(lambda: len(live.running("603")) == 2, "both commands to start")
    recorder.send_signal(signal.SIGINT)
    assert live.finish(recorder).status == 2
    assert live.rows("SELECT outcome FROM traces ORDER BY case_path") == [("completed",), *[("interrupted",)] * 2]

    for name in "bc":
        live.case([answers()], name=name, agent="build")
    live.record("--scripted", "evals/b.yaml")  # a later run of other jobs is not the one to resume
    done = live.record("--scripted", "--resume", "--jobs", "2", "--format", "json")
    assert (json.loads(done.out)["summary"]["passed"], "evals/a.yaml" in done.err) == (3, False)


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
