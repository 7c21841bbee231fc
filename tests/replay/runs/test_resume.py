"""`trace record --resume`, on the fake driver."""

import json
import os
import signal
import threading

from tests.support.scripts import answers, runs, write_case


def test_a_budget_stops_a_run_of_three_agents_and_resume_finishes_it(trace, fake):
    write_case(trace.root, [answers()], name="shared/case")
    options = ["--agent", "openagent", "--agent", "opencoder", "--agent", "build"]
    fake.model.will_give(answers(), answers(), answers())
    done = trace("record", *options, "--max-cost", "0.000001", "--no-evaluators")
    assert (done.status, "Skipped 2 cases: --max-cost" in done.err) == (2, True)
    done = trace("record", *options, "--resume", "--jobs", "2")
    assert (done.status, "finished 1 of 3" in done.err) == (0, True)
    lines = [line.split() for line in done.out.splitlines()]
    assert ["case", "OpenAgent", "OpenCoder", "build"] in lines
    assert ["OpenCoder", "own/m", "1", "100%"] in [line[:4] for line in lines]
    assert trace.rows("SELECT count(*), count(DISTINCT run_id), count(DISTINCT agent) FROM traces") == [(3, 1, 3)]


def test_resume_runs_again_what_a_signal_cut_off(trace, fake):
    both_stuck = threading.Barrier(2, action=lambda: os.kill(os.getpid(), signal.SIGINT), timeout=60)
    fake.commands["sleep"] = both_stuck.wait
    write_case(trace.root, [answers()], name="a")
    for name in "bc":
        write_case(trace.root, [runs("sleep"), answers()], name=name, agent="build")
    assert trace("record", "--scripted", "--jobs", "2", "--no-evaluators").status == 2
    assert trace.rows("SELECT outcome FROM traces ORDER BY case_path") == [("completed",), *[("interrupted",)] * 2]

    for name in "bc":
        write_case(trace.root, [answers()], name=name, agent="build")
    # A later run of other jobs is not the one to resume.
    assert trace("record", "--scripted", "evals/b.yaml", "--no-evaluators").status == 0
    done = trace("record", "--scripted", "--resume", "--jobs", "2", "--format", "json")
    assert (done.status, json.loads(done.out)["summary"]["passed"], "evals/a.yaml" in done.err) == (0, 3, False)
