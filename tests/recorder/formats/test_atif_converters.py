"""What Harbor's converters say of calls and usage, each in its own way, and what outlasts our export."""

import json

from recorder.formats.atif import writer
from tests.support.trajectories import PROMPT, calling, reply, trajectory
from tracestore.model.events import Event, Trace

HEADER = "Wall time: 1 seconds\nProcess {}\nOutput:\nout"
OUTCOMES = [
    ("codex", calling("exec_command", content=HEADER.format("exited with code 2")), "error", 2),
    ("codex", calling("exec_command", content=HEADER.format("exited with code 0")), "ok", 0),
    ("codex", calling("exec_command", content=HEADER.format("running with session ID 7")), "unknown", None),
    ("codex", calling("apply_patch", content="apply_patch verification failed: no"), "error", None),
    ("codex", calling("shell", content="failed 0") | {"extra": {"tool_metadata": {"exit_code": 0}}}, "ok", 0),
    ("codex", calling("search") | {"extra": {"tool_call_details": {"c": {"status": "failed"}}}}, "error", None),
    ("opencode", calling("edit", content="No.", extra={"error": "No."}), "error", None),
    ("opencode", calling("edit", extra={"error": "The user rejected permission to edit."}), "denied", None),
    ("opencode", calling("edit", content="Edited."), "ok", None),
    ("opencode", calling("bash", content="1 failed"), "unknown", None),
    ("claude-code", calling("Bash", content="Exit code 3", extra={"tool_result_is_error": True}), "error", 3),
    ("pi", calling("read", extra={"is_error": True}), "error", None),
    ("pi", calling("read", extra={"is_error": False}), "ok", None),
    ("copilot-cli", calling("view", extra={"success": False}), "error", None),
    ("strands", calling("read", extra={"status": "success"}), "ok", None),
    ("junie", calling("read", extra={"status": "FAILED"}), "error", None),
    ("antigravity-cli", calling("run_command", extra={"status": "DONE", "exitCode": 1}), "error", 1),
    ("cursor-cli", calling("shellToolCall", content='{"success": {"exitCode": 0}}'), "ok", 0),
    ("cursor-cli", calling("shellToolCall", content='{"rejected": {}}'), "denied", None),
    ("mini-swe-agent", calling("bash", content='{"returncode": 1, "output": ""}'), "error", 1),
    ("mini-swe-agent", calling("bash", content="<returncode>0</returncode>"), "ok", 0),
    ("any", calling("bash", content='{"returncode": 1}'), "unknown", None),
]
USAGE = """SELECT input_tokens, output_tokens, cache_write_tokens, cost FROM events
    WHERE kind = 'model_call' AND NOT copied ORDER BY title, seq"""


def load(trace, *documents):
    lines = (json.dumps(each | {"notes": f"{n:02}", "session_id": str(n)}) + "\n" for n, each in enumerate(documents))
    done = trace("import", trace.write("all.jsonl", "".join(lines)))
    assert done.status == 0, done.err


def test_each_converters_way_to_tell_how_a_call_ended(trace):
    load(trace, *(trajectory(step, name=name) for name, step, *_ in OUTCOMES))
    found = trace.rows("SELECT agent, status, exit_code FROM events WHERE kind = 'tool_call' ORDER BY title")
    assert found == [(name, status, code) for name, _, status, code in OUTCOMES]


def test_results_without_ids_are_all_kept(trace):
    calls = [{"tool_call_id": name, "function_name": name} for name in "xy"]
    steps = [{"observation": {"results": [{"content": text} for text in texts]}} for texts in ("12", "3", "456")]
    load(trace, trajectory(*(reply() | {"tool_calls": calls} | step for step in steps)))
    outputs = trace.rows("SELECT list(output ORDER BY seq) FROM events WHERE kind <> 'model_call'")
    assert outputs == [(["1", "2", None, "3", None, "4", "5", "6"],)]


def test_counts_that_lack_a_part_and_costs_that_are_estimates(trace):
    step = reply(prompt_tokens=100, completion_tokens=10, extra={"cache_write_tokens": 30, "reasoning_tokens": 4})
    estimated = reply(cost_usd=0.0, extra={"cost_source": "litellm_estimate"})
    versions = [("opencode", "1.18.2"), ("opencode", "1.2.20"), ("pi", "2.0")]
    load(trace, *(trajectory(step, name=name, version=version) for name, version in versions), trajectory(estimated))
    assert trace.rows(USAGE) == [(130, 14, 30, None), (130, 10, 30, None), (100, 10, 30, None), (None,) * 4]


def test_a_step_has_as_many_model_calls_as_it_says(trace):
    dispatch = calling("ls") | {"llm_call_count": 0}
    dispatch = dispatch | {"metrics": None, "tool_calls": dispatch["tool_calls"] * 2}
    load(trace, trajectory(PROMPT, dispatch, reply(prompt_tokens=11, cost_usd=0.5) | {"llm_call_count": 2}))
    assert trace.rows(USAGE) == [(5, None, None, 0), (6, None, None, 0.5)]
    assert trace.rows("SELECT batch FROM tool_calls") == [(1,), (1,)]


def test_totals_count_only_where_the_steps_have_none(trace):
    totals = {"total_prompt_tokens": 100, "total_completion_tokens": 50, "total_cost_usd": 3}
    totals["extra"] = {"total_cache_creation_input_tokens": 20}
    child = trajectory(reply(prompt_tokens=40, cost_usd=1))
    copied = reply(prompt_tokens=7) | {"is_copied_context": True}
    steps = [copied, reply(completion_tokens=5), reply()]
    load(trace, trajectory(*steps, final_metrics=totals, subagent_trajectories=[child]))
    assert trace.rows(USAGE) == [(30, 5, 10, 0), (30, None, 10, 2), (40, None, None, 1)]


def test_patches_tiers_and_one_hour_writes_outlast_an_export(trace):
    hunk = {"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 1, "lines": ["-a", "+b"]}
    edit = calling("Write", extra={"tool_result_metadata": {"tool_use_result": {"structuredPatch": [hunk]}}})
    cache = {"cache_creation_input_tokens": 30, "cache_creation": {"ephemeral_1h_input_tokens": 20}, "speed": "fast"}
    load(trace, trajectory(edit | {"llm_call_count": 0, "metrics": None}, reply(prompt_tokens=50, extra=cache)))
    trace("export", "--output", "out.jsonl")
    trace("import", "out.jsonl", "--store", "again")
    query = (
        "SELECT patch, input_tokens, cache_write_tokens, cache_write_1h_tokens, service_tier FROM events ORDER BY seq"
    )
    expected = [("@@ -1,1 +1,1 @@\n-a\n+b", None, None, None, None), (None, 50, 30, 20, "fast")]
    assert trace.rows(query) == trace.rows(query, "--store", "again") == expected


def test_each_model_call_of_a_batch_is_exported_with_its_own_model_and_tokens(trace):
    stored = Trace("t", "chat")
    for model, tokens in (("large", 10), ("small", 5)):
        stored.append(Event("model_call", "t", model=model, input_tokens=tokens), batch=0)
    trace("import", trace.write("t.json", writer.trajectory(stored)))
    assert trace.rows("SELECT model, input_tokens FROM events ORDER BY seq") == [("large", 10), ("small", 5)]
