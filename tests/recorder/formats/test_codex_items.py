"""What Codex's items and older events add to its calls and prompts, and the records that add nothing."""

from tests.support.rollouts import answered, called, completed, counted, event, rollout_of, said, scripted, typed

CALLS = "SELECT native_tool, status, output FROM tool_calls ORDER BY seq"


def imported(trace, *lines):
    report = trace.json("import", trace.write("rollout.jsonl", rollout_of("t", *lines)))
    assert (report["errors"], report["unknown_records"]) == ([], {})


def item(kind, **fields):
    return "response_item", {"type": kind, **fields}


def told(call_id, namespace, name, ending, output):
    return [item("function_call", call_id=call_id, namespace=namespace, name=name), ending, answered(call_id, output)]


def test_an_item_decides_how_a_call_ended(trace):
    def old(call_id, output, **result):
        return told(call_id, "mcp__wiki", "page", event("mcp_tool_call_end", call_id=call_id, result=result), output)

    def new(call_id, output, **fields):
        return told(call_id, "mcp__wiki", "page", completed("McpToolCall", call_id, **fields), output)

    refusal = "user rejected MCP tool call"
    imported(
        trace,
        old("a", "failed runs: 0", Ok={"content": []}),
        old("b", "Gone", Ok={"isError": True}),
        old("c", "No answer", Err="No answer"),
        new("d", "Gone", status="failed"),
        new("e", refusal, status="failed", error={"message": refusal}),
        told("f", "desk", "book", completed("DynamicToolCall", "f", success=False), "Full"),
        told("g", None, "book", event("dynamic_tool_call_response", call_id="g", success=False), "Full"),
        told("h", "collaboration", "wait_agent", completed("CollabAgentToolCall", "h", status="failed"), "{}"),
    )
    assert trace.rows(CALLS) == [
        ("mcp__wiki__page", "ok", "failed runs: 0"),
        ("mcp__wiki__page", "error", "Gone"),
        ("mcp__wiki__page", "error", "No answer"),
        ("mcp__wiki__page", "error", "Gone"),
        ("mcp__wiki__page", "denied", refusal),
        ("desk__book", "error", "Full"),
        ("book", "error", "Full"),
        ("wait_agent", "error", "{}"),
    ]
    assert trace.rows(
        "SELECT c.event_id FROM events p JOIN events c ON c.seq = p.call_seq WHERE p.reply = 'reject'"
    ) == [("e",)]


def test_tools_that_the_provider_runs(trace):
    imported(
        trace,
        event("web_search_end", call_id="ws_1", query="tides", results=["High at noon"]),
        item("web_search_call", status="completed"),
        item("web_search_call", status="failed", action={"query": "moon"}),
        item("web_search_call", id="ws_3", status="searching", action={"query": "sun"}),
        event("image_generation_end", call_id="ig_1", status="generating"),
        item("image_generation_call", id="ig_1", status="generating", revised_prompt="A boat", result="Ym9hdA=="),
        item("tool_search_call", id="tsc_1", call_id=None, arguments={"query": "maps"}),
        item("tool_search_output", call_id=None, tools=[{"name": "map"}]),
    )
    query = "SELECT coalesce(args ->> 'query', args ->> 'prompt'), status, output[:19] FROM tool_calls ORDER BY seq"
    assert trace.rows(query) == [
        ("tides", "ok", '["High at noon"]'),
        ("moon", "error", None),
        ("sun", "unfinished", None),
        ("A boat", "ok", "[image/png, 4 bytes"),
        ("maps", "ok", '{"name": "map"}'),
    ]


def test_items_tell_of_a_scripts_calls_and_of_those_that_it_does_not_show(trace):
    code = "await tools.image_gen__imagegen({prompt: 'A boat'}); await tools.goals__get_goal({})"
    items = [
        completed("Extension", "exec-1", kind="image_gen.generation", status="failed", failure={"type": "limit"}),
        completed("Extension", "exec-2", kind="web.search", query="tides"),
        completed("McpToolCall", "exec-3", server="wiki", tool="size", result={"structuredContent": {"pages": 2}}),
    ]
    imported(trace, scripted(code, items=items))
    assert trace.rows(CALLS) == [
        ("image_gen__imagegen", "error", '{"type": "limit"}'),
        ("get_goal", "ok", None),
        ("web__run", "ok", None),
        ("mcp__wiki__size", "ok", '{"pages": 2}'),
    ]


def test_only_the_projects_files_count_as_changed(trace):
    action = {"type": "exec", "command": ["rm", "a.py"], "working_directory": "/shop/src"}
    note = item("function_call", call_id="b", namespace="notes", name="write_file", arguments='{"path": "plan.md"}')
    imported(trace, item("local_shell_call", call_id="a", action=action), note)
    assert trace.rows("SELECT files[1].path FROM tool_calls ORDER BY seq") == [("src/a.py",), (None,)]


def test_what_others_ran_is_not_the_agents_call(trace):
    own_line = "<user_shell_command>\n<command>\nmake\n</command>\n<result>\n</result>\n</user_shell_command>"
    imported(
        trace,
        completed("CommandExecution", "a", command=["make"], source="user_shell"),
        said("user", own_line),
        completed("EnteredReviewMode", "b"),
        completed("CommandExecution", "exec-1", command=["git", "diff"]),
        completed("ExitedReviewMode", "c"),
        said("assistant", "No findings."),
    )
    assert trace.rows("SELECT kind, text FROM events WHERE author IS DISTINCT FROM 'system' ORDER BY seq") == [
        ("command", "!make"),
        ("command", "/review"),
        ("other", "call of a review"),
        ("message", "No findings."),
    ]


def test_a_prompt_is_the_persons_once_however_its_echo_differs(trace):
    noted, answer = "<system_instruction>Be brief.</system_instruction>\nSort it.", said("assistant", "Done.")
    imported(
        trace,
        [said("user", "Look.", "Then fix."), event("user_message", message="Look.Then fix."), answer],
        [*typed(noted), answer],
        [event("entered_review_mode"), *typed("Go on.")],
    )
    query = "SELECT author, text FROM events WHERE kind = 'message' AND author <> 'agent' ORDER BY seq"
    assert trace.rows(query) == [
        ("human", "Look.\nThen fix."),
        ("system", "<system_instruction>Be brief.</system_instruction>\n"),
        ("human", "Sort it."),
        ("human", "Go on."),
    ]


def test_known_records_are_not_reported(trace):
    imported(
        trace,
        [*typed("Hi"), *called("a", "close_agent", "{}"), counted(1, 1), event("collab_close_end", call_id="a")],
        [("dynamic_tools_updated", {}), item("context_compaction"), completed("HookPrompt", "b")],
        ("inter_agent_communication", {"author": "/root/a", "recipient": "/root", "content": "Found it."}),
        event("thread_goal_updated", goal={"objective": "Ship"}),
    )
    query = (
        "SELECT text, extra ->> '$.goal.objective' FROM events WHERE kind = 'other' OR author = 'system' ORDER BY seq"
    )
    assert trace.rows(query) == [("Found it.", None), ("thread_goal_updated", "Ship")]


def test_a_refusal_that_ends_the_turn_is_denied_though_it_is_worded_as_an_abort(trace):
    call, output = called("c1", "exec_command", "Wall time: 0.1 seconds\naborted by user", cmd="rm a")
    declined = completed("CommandExecution", "c1", command=["rm", "a"], status="declined")
    trace("import", trace.write("rollout.jsonl", rollout_of("t", typed("Go"), call, declined, output)))
    assert trace.rows("SELECT status FROM tool_calls") == [("denied",)]
