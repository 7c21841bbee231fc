"""The views `figures` and `grouped_figures`, and their table in the report."""

import json

import pytest

from tests.support.clock import timed
from tests.support.examples import CODE_STANDARD, OPENCODE, read, says, user, write, written
from tests.support.projects import prepared_once


def export_with_round_times():
    """A recorded session, replayed on a clock that is easy to add up."""
    export = json.loads((OPENCODE / "multi-turn-approval/export.json").read_text())
    prompt, reply = (next(m for m in export["messages"] if m["info"]["role"] == role) for role in ("user", "assistant"))
    start = export["info"]["time"]["created"]

    def step(number, began, *calls):
        times = {"created": start + began * 1000, "completed": start + max(end for *_, end in calls) * 1000}
        ids = {"messageID": f"msg_{number}", "sessionID": export["info"]["id"], "type": "tool"}
        parts = [
            ids
            | {"id": f"prt_{number}{place}", "tool": tool, "callID": f"c{number}{place}"}
            | {"state": {"status": "completed", "input": {"filePath": path}, "time": time}}
            for place, (tool, path, first, last) in enumerate(calls)
            if (time := {"start": start + first * 1000, "end": start + last * 1000})
        ]
        return {"info": reply["info"] | {"id": f"msg_{number}", "time": times}, "parts": parts}

    prompt["info"]["time"]["created"] = start
    reads = step(1, 1, ("read", CODE_STANDARD, 3, 4), ("read", "a.ts", 3, 6))
    return export | {"messages": [prompt, reads, step(2, 6, ("write", "a.ts", 11, 12))]}


def test_times_are_split_between_the_model_and_its_tools(trace):
    trace("import", trace.write("export.json", export_with_round_times()))
    columns = "seconds, model_seconds, tool_seconds, context_to_change_seconds, tool_calls"
    assert trace.rows(f"SELECT {columns} FROM figures") == [(12, 2 + 5, 3 + 1, 11 - 4, 3)]


A, B, NIGHT = {"session_id": "a", "depth": 1}, {"session_id": "b", "depth": 1}, 40_000
# The seconds in the model and in tools, and the steps.
TIMED = {
    "parallel-calls": (2, 7, ("model", 0, 2), ("bash", 2, 6), ("bash", 3, 7), ("bash", 20, 22)),
    "parallel-subagents": (
        *(8, 3, ("model", 0, 1), ("task", 1, 20), ("task", 1, 20)),
        *(("model", 1, 5, A), ("model", 2, 8, B), ("bash", 5, 11, A)),
    ),
    "known-wait": (1, 3, ("model", 0, 1), ("bash", 1, NIGHT + 3), ("permission", 1, NIGHT, {"call_seq": 1})),
    "unseen-wait": (1, 600, ("model", 0, 1), ("bash", 1, NIGHT)),
    "unseen-wait-to-edit": (1, 60, ("model", 0, 1), ("edit", 1, NIGHT)),
    "own-timeout": (1, 1800, ("model", 0, 1), ("bash", 1, NIGHT, {"args": {"timeout": 1_800_000}})),
    "refused": (1, 0, ("model", 0, 1), ("bash", 1, 90, {"status": "denied"})),
    "question": (1, 0, ("model", 0, NIGHT), ("question", 1, NIGHT)),
    "asleep": (600, 0, ("model", 0, NIGHT)),
    "resumed": (3, 0, ("model", 0, 1), ("prompt", NIGHT, NIGHT), ("model", NIGHT, NIGHT + 2)),
    "out-of-order": (4, 1, ("model", 100, 104), ("read", 5, 6), ("model", 200, 150)),
}


def test_times_are_time_at_work_and_each_moment_counts_once(trace):
    trace.store_parsed([timed(name, *steps) for name, (_, _, *steps) in TIMED.items()])
    rows = trace.rows("SELECT trace_id, model_seconds, tool_seconds FROM figures")
    assert {name: tuple(times) for name, *times in rows} == {name: case[:2] for name, case in TIMED.items()}


@prepared_once
def add_spenders(trace):
    def spent(name, agent, model, cost, *steps):
        return written(name, *steps, says("Done.") | {"cost": cost, "input_tokens": 10}, agent=agent, model=model)

    trace.add(
        spent("a", "openagent", "p/big", 3, user("No need to ask."), read("a"), write("a")),
        spent("b", "build", "p/big", 1, user("Go")),
        spent("c", "build", "p/small", 0.5, user("Go")),
        spent("warm-up", "build", "p/small", 0.01),
    )


def test_groups_span_the_profiles_and_agree_with_the_view(trace):
    add_spenders(trace)
    report = trace.json("evaluate")
    groups = [(g["grouped_by"], g["agent"], g["model"], g["traces"], g["figures"]["cost"]) for g in report["groups"]]
    assert ("model", None, "p/big", 2, 2) in groups
    assert ("agent", "build", None, 2, 0.75) in groups
    assert groups == trace.rows("SELECT grouped_by, agent, model, traces, cost FROM grouped_figures ORDER BY ALL")
    assert [(t["figures"]["seconds"], t["figures"]["approved_by"]) for t in report["traces"][:2]] == [
        (None, ["waiver"]),
        (None, []),
    ]


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ([], "build p/small 1 100% 0.0 10 0.5000"),
        (["--by", "model"], "p/big 2 50% 1.0 10 2.0000 waiver"),
        (["--by", "trace", "--rule", "budget"], "a 2 10 3.0000 waiver"),
    ],
)
def test_the_report_has_a_table_of_the_figures_that_are_known(trace, options, row):
    add_spenders(trace)
    assert row in [" ".join(line.split()) for line in trace("evaluate", *options).out.splitlines()]
