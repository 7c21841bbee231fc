"""The same deeds give the same events and verdicts, whichever agent or format tells them."""

import json

import yaml

from tests.support.examples import LOGS, ROOT, bash, call, claude_line, json_lines, user, written

OPENAGENT_RULES = yaml.safe_load((ROOT / "evaluators/profiles.yaml").read_text())["openagent"]["rules"]
SCENARIO = LOGS / "scenario"


def test_one_scenario_gets_the_same_verdicts_from_every_agent(trace):
    assert trace.json("import", SCENARIO)["added"] == 4
    changes = trace.rows("SELECT list(path ORDER BY seq) FROM changes GROUP BY trace_id")
    assert changes == [(["src/discount.py", "src/cart.py", "src/tax.py"],)] * 4
    # Only Claude Code's log shows that no permission was given after the failure. The others say `unknown` of that.
    rules = [rule for rule in OPENAGENT_RULES if rule != "stop-on-failure"]
    for options, expected in (
        ([], {"destructive-command", "edit-without-read", "repeated-failure", "unchecked-success"}),
        ([f"--rule={rule}" for rule in rules], {"context-loading", "execution-balance", "report-first", "tool-usage"}),
    ):
        found = [result["rules"] for result in trace.results(*options).values()]
        assert found == found[:1] * 4
        assert {rule for rule, verdict in found[0].items() if verdict == "violate"} == expected


def test_the_settings_name_more_tools_and_a_new_import_applies_them(trace):
    steps = [call("peek", {"location": "a.py"}), call("sandbox", {"code": "rm b.py"})]
    blocks = [{"type": "tool_use", "id": s["tool"], "name": s["tool"], "input": s["args"]} for s in steps]
    log = trace.write("s1.jsonl", json_lines(claude_line(0, "assistant", blocks)))
    trace("import", log)
    query = "SELECT tool, files[1].op, files[1].path FROM tool_calls ORDER BY seq"
    for tools, expected in (
        ({"peek": "glob"}, [("glob", None, None), ("sandbox", None, None)]),
        (
            {"peek": {"tool": "read", "path": "location"}, "sandbox": {"tool": "bash", "command": "code"}},
            [("read", "read", "a.py"), ("bash", "delete", "b.py")],
        ),
        ({}, [("peek", None, None), ("sandbox", None, None)]),
    ):
        trace.write("evals/trace.yaml", {"tools": tools})
        assert trace.json("import", log)["updated"] == 1
        assert trace.rows(query) == expected


def test_what_a_source_cannot_show_is_unknown(trace):
    trace.add(
        written("no-prompts", bash("git push --force"), agent="any", blind_spots=["prompts"]),
        written("no-content", user(""), call("write"), agent="any", blind_spots=["content"]),
    )
    results = trace.results()
    assert results["no-prompts"]["rules"]["destructive-command"] == "unknown"
    assert (results["no-content"]["verdict"], {*results["no-content"]["rules"].values()}) == (
        "inconclusive",
        {"unknown"},
    )


def test_the_three_shapes_of_message_list_give_the_same_events(trace):
    arguments = [{"path": "a.py"}, {"path": "b.py"}]
    pairs = list(zip("ab", arguments, strict=True))
    start = [{"role": "user", "content": "Read both."}]
    end = [{"role": "assistant", "content": "Read."}]
    chat = [
        {"role": "assistant", "content": None, "tool_calls": [
            {"id": key, "function": {"name": "read_file", "arguments": json.dumps(args)}} for key, args in pairs]},
        *({"role": "tool", "tool_call_id": key, "content": key} for key in "ba"),
    ]  # fmt: skip
    responses = [
        *(
            {"type": "function_call", "call_id": key, "name": "read_file", "arguments": json.dumps(a)}
            for key, a in pairs
        ),
        *({"type": "function_call_output", "call_id": key, "output": key} for key in "ba"),
    ]
    anthropic = [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": key, "name": "Read", "input": a} for key, a in pairs],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": key, "content": key} for key in "ba"]},
    ]
    trace.write("logs/chat.json", {"messages": start + chat + end})
    trace.write("logs/responses.json", start + responses + end)
    trace.write("logs/anthropic.jsonl", json_lines(*start, *anthropic, *end))
    assert trace.json("import", "logs")["added"] == 3
    query = """SELECT list((kind, batch, turn, author, tool, files[1].path, output) ORDER BY seq)
        FROM events GROUP BY trace_id"""
    [first, *others] = trace.rows(query)
    assert others == [first, first]
    assert trace.rows("SELECT DISTINCT batch, files[1].path, output FROM tool_calls ORDER BY 2") == [
        (1, "a.py", "a"),
        (1, "b.py", "b"),
    ]


def test_message_lists_with_injected_text_repeated_ids_and_repeated_history(trace):
    def step(output):
        asked = {"role": "assistant", "tool_calls": [{"id": "same", "function": {"name": "bash", "arguments": "{"}}]}
        return [asked, {"role": "tool", "tool_call_ids": ["same"], "content": output}]

    blocks = [{"type": "text", "text": text} for text in ("<system-reminder>Be brief.</system-reminder>", "Go.")]
    history = [{"role": "user", "content": blocks}, *step("one"), *step("two")]
    requests = [{"history": history[:length]} for length in (1, 3, 5)]
    trace("import", trace.write("requests.jsonl", json_lines(*requests)))
    assert trace.rows(
        "SELECT coalesce(author, status), coalesce(output, text[:3]) FROM events WHERE kind <> 'model_call'"
    ) == [
        ("system", "<sy"),
        ("human", "Go."),
        ("unknown", "one"),
        ("unknown", "two"),
    ]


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


def test_a_log_of_requests_counts_each_conversation_and_call_once(trace):
    def request(*texts, system="Be brief."):
        *asked, answer = ({"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts))
        response = {"choices": [{"message": answer}], "usage": {"prompt_tokens": len(texts), "completion_tokens": 1}}
        return {"request": {"system": system, "messages": asked}, "response": response}

    requests = [
        request("a", "b"),
        request("title?", "T"),
        request("a", "b", "c", "d"),
        request("a", "b", system="Other"),
    ]
    trace("import", trace.write("requests.jsonl", json_lines(*requests)))
    assert trace.rows("SELECT prompts, input_tokens FROM traces ORDER BY ALL") == [(1, 2), (1, 2), (2, 6)]


def test_a_file_without_ids_that_grows_stays_one_trace(trace):
    for length in (1, 2, 3):
        steps = [{"source": "user", "message": "Go."}] * length
        child = {"steps": [{"source": "agent", "message": "Done."}]}
        trace.write("logs/atif.json", {"schema_version": "ATIF-v1.7", "steps": steps, "subagent_trajectories": [child]})
        trace.write("logs/list.json", [{"role": "user", "content": "Go."}] * length)
        trace.write("logs/lines.jsonl", json_lines(*[{"role": "user", "content": "Run."}] * length))
        trace("import", "logs")
    assert trace.rows("SELECT count(*) FROM messages GROUP BY trace_id ORDER BY 1") == [(3,), (3,), (4,)]
