"""The views `figures` and `grouped_figures`, and their table in the report."""

import json

import pytest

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


@prepared_once
def add_spenders(trace):
    def spent(name, agent, model, cost, *steps):
        return written(name, *steps, says("Done.") | {"cost": cost, "input_tokens": 10}, agent=agent, model=model)

    trace.add(
        spent("a", "openagent", "p/big", 3, user("No need to ask."), read("a"), write("a")),
        spent("b", "build", "p/big", 1),
        spent("c", "build", "p/small", 0.5),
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
