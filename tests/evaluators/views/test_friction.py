"""The view `friction`."""

from tests.support.examples import bash, call, says, user, written

STOP = {"kind": "interruption"}
REJECT = {"kind": "permission", "tool": "bash", "reply": "reject"}
ASKED = (user("Tidy up."), says("Shall I delete the old branch?"))
PLAN = call("ExitPlanMode", {"plan": "Rewrite it all."}, status="denied", reply="No")
SESSIONS = {
    "calm": ([*ASKED, user("Yes."), bash("git branch -d old")], []),
    "refused": ([*ASKED, user("No, don't.")], [(2, "refusal", None, None, "No, don't.")]),
    "interrupted": (
        [user("Test."), bash("make test", status="unfinished"), STOP, user("No, stop.")],
        [(2, "interruption", 1, "bash", "No, stop.")],
    ),
    "interrupted later": (
        [user("Test."), bash("make", status="unfinished"), says("Next."), STOP],
        [(3, "interruption", None, None, None)],
    ),
    "echoed": ([user("Ship."), REJECT, bash("git push"), STOP, user("No.")], [(1, "rejection", 2, "bash", "No.")]),
    "twice": (
        [user("Ship."), REJECT, bash("git push"), says("Then I will tag it."), STOP, user("Wait.")],
        [(1, "rejection", 2, "bash", None), (4, "interruption", None, None, "Wait.")],
    ),
    "plan": ([user("Plan."), PLAN, user("Less.")], [(1, "rejection", 1, "question", "Less.")]),
    "stopped by a rule": ([user("Ship."), bash("git push", status="denied")], []),
    "subagent": (
        [user("Go."), call("task", status="unfinished", child=[user("Look."), STOP]), STOP],
        [(4, "interruption", 1, "task", None)],
    ),
    "copied": ([step | {"copied": True} for step in (*ASKED, user("No."), STOP)], []),
}


def test_each_time_that_the_user_objected_is_one_row(trace):
    trace.add(*(written(name, *steps) for name, (steps, _) in SESSIONS.items()))
    found = {name: [] for name in SESSIONS}
    for name, *row in trace.rows("SELECT trace_id, seq, kind, call_seq, tool, words FROM friction ORDER BY seq"):
        found[name].append(tuple(row))
    assert found == {name: rows for name, (_, rows) in SESSIONS.items()}
