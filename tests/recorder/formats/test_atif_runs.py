"""An ATIF run that lies in several files, however they are imported."""

import pytest

from tests.support.trajectories import PROMPT, calling, reply, trajectory

TOTALS = "SELECT prompts, subagents, input_tokens FROM traces"
DELEGATING = [calling("helper", subagent_trajectory_ref=[{"trajectory_path": f"{name}.json"}]) for name in "ab"]
FILES = {
    "main": trajectory(PROMPT, reply(prompt_tokens=1), *DELEGATING, continued_trajectory_ref="next.json"),
    "next": trajectory(PROMPT | {"is_copied_context": True}, reply(prompt_tokens=10)),
    "a": trajectory(PROMPT, reply("A", prompt_tokens=100)),
    "b": trajectory(PROMPT, reply("B"), reply(prompt_tokens=1000)),
}


@pytest.mark.parametrize("order", ["main b next a", "next b a main"])
@pytest.mark.parametrize("by_name", [True, False])
def test_files_that_are_imported_as_they_appear_end_as_one_trace(trace, order, by_name):
    for name in order.split():
        path = trace.write(f"logs/{name}.json", FILES[name])
        assert trace("import", path if by_name else "logs").status == 0
    assert trace.rows(TOTALS) == [(1, 2, 1111)]
    trace("import", "logs/next.json", trace.write("elsewhere/a.json", FILES["a"]))
    assert trace.rows(TOTALS) == [(1, 2, 1111)]


def test_a_part_that_grew_since_it_was_stored_is_absorbed_and_no_other_trace(trace):
    trace.write("logs/b.json", FILES["b"] | {"steps": FILES["b"]["steps"][:2]})
    trace.write("logs/unrelated.json", trajectory(PROMPT))
    trace("import", "logs")
    for name, document in FILES.items():
        trace.write(f"logs/{name}.json", document)
    trace("import", "logs", "--dry-run")
    assert trace.rows(TOTALS) == [(1, 0, None)] * 2
    trace("import", "logs")
    assert trace.rows(f"{TOTALS} ORDER BY 2") == [(1, 0, None), (1, 2, 1111)]


def test_a_missing_continuation_is_a_warning(trace):
    done = trace("import", trace.write("main.json", trajectory(PROMPT, continued_trajectory_ref="next.json")))
    assert (done.status, "main.json: the run goes on" in done.err) == (0, True)


def test_a_subagent_that_two_calls_name_is_not_missing(trace):
    trace.write("logs/a.json", FILES["a"])
    trace.write("logs/main.json", trajectory(PROMPT, *[DELEGATING[0]] * 2))
    trace("import", "logs")
    assert trace.rows("SELECT input_tokens, 'subagents' IN blind_spots FROM traces") == [(100, False)]


def test_two_exports_of_one_id_do_not_take_turns(trace):
    for name in "ab":
        trace.write(f"logs/{name}.json", trajectory(PROMPT, reply(name), extra={"trace_id": "t"}))
    for _ in range(3):
        assert "b.json: the id 't' is taken by logs/a.json" in trace("import", "logs").err.replace(":1", "")
        assert trace.rows("SELECT text FROM events WHERE author = 'agent'") == [("a",)]
