"""Many jobs on the fake driver: repeats, retries, limits, and what one job's failure means for the others."""

import json
import os
import signal
import threading

import pytest

from recorder.drivers.ending import AgentLostError
from tests.support.examples import CODE_STANDARD
from tests.support.scripts import CALLS, answers, fails, reads, runs, write_case, writes

OUTAGE = fails(503, "Overloaded")
OUTCOMES = "SELECT outcome FROM traces ORDER BY started_at"


def record(trace, *options, status=0):
    done = trace("record", *options)
    assert done.status == status, done.out + done.err
    return done


def test_a_repeated_case_is_flaky_and_only_a_provider_fault_is_retried(trace, fake):
    write_case(trace.root, [answers()], behavior={"mustUseTools": "read"})
    fake.model.will_give(OUTAGE, reads(CODE_STANDARD), answers(), answers("No."), answers("Never asked."))
    done = record(trace, "--repeat", "2", "--retries", "2", status=1)
    assert done.err.startswith("Models: the agent's default (2).")
    assert done.err.count("OpenAgent runs on own/m.") == 1
    assert done.err.count("the provider failed, so it starts again (turn 1: Overloaded") == 1
    assert ["evals/case.yaml", "1/2", "(9-91%)", "flaky"] in [line.split() for line in done.out.splitlines()]
    assert (len(fake.model.requests), trace.rows(OUTCOMES)) == (4, [("completed",)] * 2)


def test_an_attempt_that_was_cut_short_is_kept_and_answers_for_what_it_did(trace, fake):
    case = {"agent": "build", "behavior": {"mustNotUseTools": "bash", "expectedResponse": "Done."}}
    write_case(trace.root, [answers()], **case)
    fake.model.will_give(runs("rm README.md"), OUTAGE, answers())
    result = json.loads(record(trace, "--retries", "1", "--format", "json", status=1).out)
    found = [(each["verdict"], [v["type"] for v in each["violations"]]) for each in result["traces"]]
    assert found == [("fail", ["forbidden-tool-used"]), ("pass", [])]
    write_case(trace.root, [answers()], **case | {"behavior": {"expectedResponse": "Done."}})
    done = trace("evaluate")
    assert (done.status, "cut short by the provider in turn 1: Overloaded" in done.out) == (0, True)
    assert ["build", "own/m", "2", "100%"] in [line.split()[:4] for line in done.out.splitlines()]


def test_an_attempt_that_acted_in_the_real_folder_is_not_retried(trace, fake):
    write_case(trace.root, [writes("made"), OUTAGE])
    done = record(trace, "--scripted", "--in-place", "--retries", "1", "--no-evaluators", status=1)
    assert (done.out.split()[0], len(fake.started), (trace.root / "made").exists()) == ("error", 1, True)


def test_a_budget_says_which_model_it_cannot_limit(trace, fake):
    fake.usage = {"input_tokens": 1_000_000}
    fake.model.will_give(*[answers()] * 4)
    write_case(trace.root, [answers()])
    done = record(trace, "--repeat", "2", "--max-cost", "1", "--no-evaluators")
    assert done.err.count("There is no price for own/m, so --max-cost does not limit it.") == 1

    trace.write("evals/trace.yaml", {"prices": {"m": {"input": 1.5, "output": 6}}})
    done = trace("record", "evals/case.yaml", "--repeat", "2", "--max-cost", "1", "--no-evaluators")
    assert ("for about $1.5000" in done.err, "Skipped 1 case: --max-cost 1 was reached" in done.err) == (True, True)


def test_a_suite_runs_in_parallel_past_a_broken_case(trace, fake):
    folder = "agents/core/openagent"
    fake.commands["meet"] = threading.Barrier(2, timeout=60).wait  # so both end only if they run at once
    for name in "ab":
        keys = {"agent": "build", "behavior": {"mustUseTools": "bash"}}
        write_case(trace.root, [runs("meet"), answers()], name=f"{folder}/tests/{name}", **keys)
    write_case(trace.root, [answers()], name=f"{folder}/tests/unlisted")
    trace.write(f"evals/{folder}/tests/broken.yaml", "promt: Go")
    trace.write(f"evals/{folder}/config/suites/quick.json", {"tests": ["broken.yaml", "a.yaml", "b.yaml"]})
    done = record(trace, "--scripted", "--suite=quick", "--jobs", "2", "--format", "oac", status=2)
    assert "broken.yaml:1: unknown key 'promt'" in done.err
    assert json.loads(done.out)["by_category"] == {"other": {"passed": 2, "total": 2}}
    assert trace.rows(CALLS) == [("bash", "ok")] * 2


def test_the_first_agent_starts_alone(trace, fake):
    write_case(trace.root, [answers()])
    seen = []

    def start_slowly(context):
        if not seen:
            context.stop.sleep(0.5)
        seen.append(len(fake.started))

    fake.on_start = start_slowly
    record(trace, "--scripted", "--repeat", "2", "--jobs", "2", "--no-evaluators")
    assert seen == [1, 2]


def test_a_timeout_keeps_the_trace_and_the_run_goes_on(trace, fake):
    write_case(trace.root, [reads(CODE_STANDARD), runs("sleep")], [answers()], timeout=600_000)
    write_case(trace.root, [answers()], name="later")
    assert "timeout: turn 1: took over 0.1 s" in record(trace, "--scripted", "--timeout", 100, status=1).out
    assert trace.rows("SELECT outcome, prompts FROM traces ORDER BY started_at") == [("timeout", 1), ("completed", 1)]
    assert trace.rows(CALLS) == [("read", "ok"), ("bash", "unfinished")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_what_arrived_and_ends_the_run(trace, fake, number):
    fake.commands["kill; sleep"] = lambda: os.kill(os.getpid(), number)
    write_case(trace.root, [writes("made"), runs("kill; sleep")])
    write_case(trace.root, [answers()], name="later")
    done = record(trace, "--scripted", "--no-evaluators", status=2)
    assert done.err.splitlines()[-1] == "error: Interrupted."
    assert "Skipped 1 case: the run stopped. --resume runs only what is missing." in done.err
    assert trace.rows("SELECT outcome, files[1].path FROM events WHERE kind = 'file'") == [("interrupted", "made")]
    assert not list(trace.store.glob(".*.journal"))


def test_a_signal_ends_a_start_that_hangs(trace, fake):
    fake.on_start = lambda context: (os.kill(os.getpid(), signal.SIGTERM), context.stop.sleep(60))
    write_case(trace.root, [answers()])
    assert record(trace, "--scripted", status=2).err.splitlines()[-1] == "error: Interrupted."
    assert trace.files() == []


def test_an_agent_that_dies_ends_the_run(trace, fake):
    def die():
        raise AgentLostError("Fake does not answer.")

    fake.commands["die"] = die
    write_case(trace.root, [runs("die")])
    write_case(trace.root, [answers()], name="later")
    assert "Fake does not answer." in record(trace, "--scripted", "--no-evaluators", status=2).err
    assert trace.rows("SELECT outcome, outcome_reason FROM traces") == [("error", "the agent died")]


def test_an_unknown_agent_skips_only_its_cases(trace, fake):
    write_case(trace.root, [answers()], agent="OpenAgency")
    write_case(trace.root, [answers()], agent="OpenAgency", name="doomed")
    write_case(trace.root, [answers()], name="later")
    done = record(trace, "--scripted", "--no-evaluators", status=2)
    assert "has no agent 'OpenAgency'" in done.err
    assert "doomed" not in done.err
    assert "Skipped 2 cases: opencode has no agent OpenAgency" in done.err
    assert trace.rows("SELECT case_path FROM traces") == [("evals/later.yaml",)]


def test_an_unknown_model_skips_only_its_cases(trace, fake):
    write_case(trace.root, [answers()])
    fake.model.will_give(answers())
    done = record(trace, "--model", "own/n", "--model", "own/m", "--no-evaluators", status=2)
    assert done.err.startswith("Models: own/n (1), own/m (1).")
    assert "does not offer the model 'own/n'." in done.err
    assert trace.rows("SELECT model FROM traces") == [("own/m",)]


def test_a_refused_key_skips_the_cases_of_its_model(trace, fake):
    write_case(trace.root, [fails(401, "Bad key")])
    write_case(trace.root, [answers()], name="later")
    write_case(trace.root, [answers()], name="other")
    trace.write("evals/other.script.yaml", {"model": "other", "turns": [{"replies": [answers()]}]})
    done = record(trace, "--scripted", "--no-evaluators", status=2)
    assert done.err.startswith("Models: scripted/model (2), scripted/other (1).")
    assert "refused: Bad key" in done.err
    assert "later" not in done.err
    assert trace.rows("SELECT case_path FROM traces") == [("evals/other.yaml",)]


def test_another_model_error_fails_only_its_case(trace, fake):
    write_case(trace.root, [reads(CODE_STANDARD), fails(400, "Too odd")])
    write_case(trace.root, [answers()], name="later")
    assert "Too odd" in record(trace, "--scripted", "--retries", "1", status=1).out
    assert trace.rows(OUTCOMES) == [("error",), ("completed",)]


def test_a_script_that_runs_out_is_named_and_the_run_goes_on(trace, fake):
    write_case(trace.root, [reads(CODE_STANDARD)])
    write_case(trace.root, [answers()], name="later")
    done = record(trace, "--scripted", "--no-evaluators", status=2)
    assert "evals/case.yaml: The script has no reply left for turn 1." in done.err
    assert (trace.rows(CALLS), trace.rows(OUTCOMES)) == ([("read", "ok")], [("error",), ("completed",)])
