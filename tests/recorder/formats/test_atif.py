"""ATIF trajectories."""

import json


def test_atif_continuations_and_subagents_in_other_files_make_one_trace(trace):
    def document(*steps, **rest):
        return {"schema_version": "ATIF-v1.6", "session_id": "shared", "agent": {"name": "a"}, "steps": steps, **rest}

    prompt, reply = (
        {"source": "user", "message": "Go."},
        {"source": "agent", "message": "", "metrics": {"prompt_tokens": 5}},
    )
    references = [{"trajectory_path": "child.json"}, {"trajectory_path": "../outside.json"}]
    delegating = reply | {
        "tool_calls": [{"tool_call_id": "c", "function_name": "helper", "arguments": {}}],
        "observation": {"results": [{"source_call_id": "c", "subagent_trajectory_ref": references}]},
    }
    trace.write("logs/main.json", document(prompt, delegating, continued_trajectory_ref="cont.json"))
    trace.write("logs/cont.json", document(prompt | {"is_copied_context": True}, reply))
    trace.write("logs/child.json", document(prompt, reply))
    trace.write("logs/unrelated.json", document(prompt))
    trace.write("outside.json", document(prompt, reply))
    trace("import", "logs")
    assert trace.rows("SELECT prompts, subagents, input_tokens, 'subagents' IN blind_spots FROM traces ORDER BY 2") == [
        (1, 0, None, False),
        (1, 1, 15, True),
    ]
    assert trace.rows("SELECT tool, status FROM tool_calls") == [("task", "unknown")]


def test_tokens_and_cost_written_as_text_count(trace):
    told = [{"prompt_tokens": "1000", "cost_usd": "0.25"}, {"prompt_tokens": "n/a", "cost_usd": "NaN"}]
    steps = [{"step_id": n, "source": "agent", "message": "Hi", "metrics": metrics} for n, metrics in enumerate(told)]
    trajectory = {"schema_version": "ATIF-v1.6", "session_id": "s", "agent": {"name": "any"}, "steps": steps}
    trace("import", trace.write("trajectory.json", json.dumps(trajectory)))
    counted = trace.rows("SELECT input_tokens, cost FROM events WHERE kind = 'model_call' ORDER BY seq")
    assert counted == [(1000, 0.25), (None, None)]
