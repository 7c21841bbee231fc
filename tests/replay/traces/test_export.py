"""`trace export`, to files and to another store."""

import json

from tests.support.examples import LOGS, OPENCODE, written
from tests.support.projects import import_once

SOURCES = [LOGS / "claude-code/fork", LOGS / "claude-code/permissions", LOGS / "codex/fork", OPENCODE / "delegation"]
FIGURES = """SELECT started_at::DATE, prompts, tool_calls, failed_tool_calls, subagents, input_tokens, output_tokens,
    round(cost, 6) FROM traces ORDER BY ALL"""
ACTIONS = """SELECT kind, depth, tool, status, exit_code, reply, copied, [f.path FOR f IN files IF f.via <> 'auto']
    FROM events WHERE kind IN ('tool_call', 'permission') ORDER BY ALL"""


def test_both_forms_come_back_with_the_same_figures_and_actions(trace):
    import_once(trace, *SOURCES)
    expected = [trace.rows(query) for query in (FIGURES, ACTIONS)]
    for form, output in (("atif", "folder"), ("atif", "all.jsonl"), ("written", "all.yaml")):
        assert trace("export", "--as", form, "--output", output).out == f"Wrote 6 traces to {output}.\n"
        assert trace.json("import", output, "--store", f"from-{output}")["added"] == 6
        assert [trace.rows(query, "--store", f"from-{output}") for query in (FIGURES, ACTIONS)] == expected


def test_an_export_neither_doubles_nor_replaces_its_trace(trace):
    import_once(trace, LOGS / "claude-code/fork")
    for form in ("atif", "written"):
        trace("export", "--as", form, "--output", "out.jsonl")
        assert trace.json("import", "out.jsonl")["outranked"] == 2


def test_a_trajectory_keeps_the_rules_of_its_format(trace):
    import_once(trace, LOGS / "claude-code/fork")
    document = json.loads(trace("export", "4549").out)
    [child] = document["subagent_trajectories"]
    results = []
    for each in (document, child):
        assert [step["step_id"] for step in each["steps"]] == list(range(1, len(each["steps"]) + 1))
        for step in each["steps"]:
            own = step.get("observation", {}).get("results", [])
            assert [result["source_call_id"] for result in own] == [
                c["tool_call_id"] for c in step.get("tool_calls", [])
            ]
            results += own
    references = [reference for result in results for reference in result.get("subagent_trajectory_ref", [])]
    assert references == [{"trajectory_id": child["trajectory_id"]}]


def test_an_id_cannot_choose_where_its_file_goes(trace):
    trace.add(written("../out"), written("___out"))
    trace("export", "--output", "folder")
    assert len(list((trace.root / "folder").iterdir())) == 2
    done = trace("export", "--output", "one.json")
    assert (done.status, "holds one trace" in done.err, (trace.root / "one.json").exists()) == (2, True, False)


def test_copies_are_whole_and_made_once(trace):
    import_once(trace, *SOURCES)
    assert trace.json("export", "4549", "--to", "sample")["added"] == 1
    report = trace.json("export", "--agent", "claude-code", "--to", "sample")
    assert (report["added"], report["unchanged"]) == (2, 1)
    query = "SELECT * EXCLUDE (file_id) FROM events WHERE source = 'claude-code' ORDER BY trace_id, seq"
    assert trace.rows(query.replace("source = 'claude-code'", "true"), "--store", "sample") == trace.rows(query)
    assert trace("export", "--to", "traces/inside").status == 2
