"""The user's own program as the agent of a case."""

import json
import sys

import pytest

from tests.support import sdk_agent
from tests.support.scripts import answers, write_case
from tests.support.traffic import ASKS_ONCE

pytestmark = pytest.mark.usefixtures("unrehearsed")
PROMPTS = "SELECT text FROM events WHERE author = 'human' ORDER BY seq"


def use(trace, *words):
    trace.write("evals/trace.yaml", {"driver": "command", "command": [str(word) for word in words]})


def test_a_program_runs_in_the_copy_for_each_prompt_and_is_replayed(trace):
    trace.write("agent.py", f"{ASKS_ONCE}open('said.txt', 'a').write(sys.argv[1])")
    use(trace, sys.executable, "-S", "agent.py", "<{prompt}>")
    prompts = ["$(touch x); {prompt}", {"text": "Yes", "onlyIfAsked": True}]
    write_case(trace.root, [answers("May I go on?")], [answers()], prompts=prompts, agent=None)
    assert trace("record", "--scripted", "--cassette", "--no-evaluators").status == 0
    assert trace.rows(PROMPTS) == [("<$(touch x); {prompt}>",), ("<Yes>",)]
    assert trace.rows("SELECT output FROM events WHERE kind = 'file'") == [("<$(touch x); {prompt}><Yes>",)]
    assert not (trace.root / "said.txt").exists()
    [replayed] = trace.json("replay", "--strict")["traces"]
    assert (replayed["driver"], replayed["verdict"]) == ("command", "pass")


def test_the_scripted_model_speaks_each_protocol_to_the_real_sdks(trace):
    ways = [f"{protocol}{stream}" for protocol in ("chat", "responses", "messages") for stream in ("", ":stream")]
    call = {"reasoning": "Hm.", "text": "Reading.", "tool": "read_file", "args": {"path": "note.txt"}}
    trace.write("note.txt", "Milk")
    use(trace, sys.executable, sdk_agent.__file__, *ways)
    write_case(trace.root, [reply for way in ways for reply in (call, answers(way))], agent=None)
    assert trace("record", "--scripted", "--no-evaluators").status == 0
    assert [json.loads(text) for (text,) in trace.rows("SELECT output FROM events WHERE kind = 'file'")] == [ways]
    assert trace.rows("SELECT output FROM tool_calls") == [("Milk",)] * 6
    assert trace.rows("SELECT exchanges FROM traces") == [(0,)]


def test_without_a_place_for_it_the_prompt_is_the_programs_input(trace):
    use(trace, sys.executable, "-Sc", f"import sys; sys.argv.append(input())\n{ASKS_ONCE}sys.exit('It broke')")
    write_case(trace.root, [answers()], agent=None)
    assert trace("record", "--scripted", "--no-evaluators").status == 1
    assert trace.rows(PROMPTS) == [("Prompt 1",)]
    assert trace.rows("SELECT outcome_reason FROM traces") == [("turn 1: the program exited with status 1: It broke",)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "has no program to run"),
        (["./absent"], "Cannot run ./absent"),
        (["/bin/sh", "-c", "echo No such module >&2; exit 1"], "sent no request to a model.\nNo such module"),
        (["/bin/sh", "-c", ""], "must take its base URL from OPENAI_BASE_URL"),
    ],
)
def test_a_program_that_never_asks_its_model_fails_no_case(trace, words, message):
    use(trace, *words)
    write_case(trace.root, [answers()], agent=None)
    done = trace("record", "--scripted")
    assert (done.status, message in done.err, trace.rows("FROM traces")) == (2, True, [])


def test_a_case_that_ends_with_nothing_to_store_is_not_passed_over_in_silence(trace):
    use(trace, sys.executable, "-Sc", f"import sys, time; time.sleep(int(sys.argv[1]))\n{ASKS_ONCE}", "{prompt}")
    write_case(trace.root, [answers()], name="hangs", prompts=["60"], timeout=200, agent=None)
    write_case(trace.root, [answers()], name="works", prompts=["0"], agent=None)
    done = trace("record", "--scripted")
    assert (done.status, trace.rows("SELECT case_path FROM traces")) == (2, [("evals/works.yaml",)])
    assert "evals/hangs.yaml ended with nothing to store (turn 1: took over 0.2 s)" in done.err


def test_a_case_that_needs_more_is_not_run(trace):
    use(trace, "./absent")
    write_case(trace.root, [answers()], agent=None, approvalStrategy="auto-deny")
    [result] = trace.json("record", "--scripted")["traces"]
    assert (result["verdict"], "cannot refuse a permission prompt" in result["reason"]) == ("inconclusive", True)
