"""The spans of Vercel's SDK, MCP and OpenLLMetry, usage under any name, and dialects that are not read."""

import json
import re

from tests.support.examples import LOGS
from tests.support.spans import (
    TIMELINE,
    agent,
    calls,
    chat,
    export,
    load,
    said,
    span,
    timeline,
    timelines,
    tool,
    turn,
    user,
)

SAMPLES = LOGS / "otel"
GO, DONE, BARE = user("go"), said("done"), {"gen_ai.operation.name": "chat"}
USAGE = """SELECT input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens,
    reasoning_tokens, service_tier FROM events WHERE kind = 'model_call' ORDER BY trace_id, seq"""


def test_what_each_version_of_vercels_sdk_exported(trace):
    names = ["generate-4", "generate-7", "stream-5", "stream-6"]
    done = trace("import", *(SAMPLES / f"vercel-{name}.jsonl.gz" for name in names))
    assert (done.status, "otel: " in done.out + done.err) == (0, False)
    totals = "SELECT trace_id, agent, outcome, prompts, subagents, input_tokens, output_tokens FROM traces ORDER BY 1"
    assert trace.rows(totals) == [(f"{name}:s1", "coder", "completed", 2, 1, 5 * 970, 5 * 10) for name in names]
    ran = "SELECT list(native_tool || ' ' || status ORDER BY seq) FROM tool_calls GROUP BY trace_id ORDER BY trace_id"
    every = ["web_search ok", "web_search error", "read ok", "stat ok", "read error", "nope error", "ask ok"]
    assert trace.rows(ran) == [(["read ok", "stat ok", "ask ok"],), (every,), (every,), (every,)]
    lines = [line for trace_id, line in trace.rows(TIMELINE) if trace_id == "stream-6:s1"]
    assert lines[:5] == ["system rules", "human go", "reasoning think", "agent looking", 'web_search [{"url": "u"}]']
    assert lines[6:9] == ["read a one\ntwo", 'stat a {"size":7}', "read gone no such file error"]
    assert lines[10:14] == ["ask q because", "> parent why", "> agent because", "agent done"]
    assert lines[14].startswith("human more\n[image/png, 7 bytes")
    assert trace.rows(USAGE)[::5] == [
        (970, 10, 900, 50, None, None, None),
        (970, 10, 900, 50, None, None, None),
        *[(970, 10, 900, 50, 30, 4, "priority")] * 2,
    ]


def test_a_call_that_the_person_refused_in_vercels_sdk(trace):
    trace("import", SAMPLES / "vercel-deny-6.jsonl.gz", SAMPLES / "vercel-deny-7.jsonl.gz")
    assert timeline(trace) == ["human go", "rm a removed", "rm denied", "rm b keep it denied", "agent done"] * 2


def vercel(operation, *children, **attributes):
    named = {f"ai.{key.replace('_', '.')}": value for key, value in attributes.items()}
    return span({"ai.operationId": f"ai.{operation}"} | named, *children)


def test_vercels_objects_embeddings_and_a_last_step_with_a_hosted_tool(trace):
    prompt = json.dumps([{"role": "user", "content": "go"}])
    search = json.dumps([{"toolCallId": "w", "toolName": "search", "input": '{"path": "a"}'}])
    answer = {"response_text": "found", "response_toolCalls": search, "response_finishReason": "stop"}
    secret = {"request_headers_x-key": "hidden"}
    stories = {
        "object": [vercel("generateObject.doGenerate", prompt_messages=prompt, response_object="{}", **secret)],
        "hosted": [vercel("embed", **secret), vercel("generateText.doGenerate", prompt_messages=prompt, **answer)],
    }
    assert timelines(trace, stories) == {
        "object": ["human go", "agent {}"],
        "hosted": ["other ai.embed", "human go", "agent found", "search a unknown"],
    }
    assert trace.rows("SELECT DISTINCT outcome, contains(extra, 'hidden') IS TRUE FROM events") == [
        ("completed", False)
    ]


def test_usage_under_each_conventions_names(trace):
    told = {
        "gen_ai.usage.": {"input_tokens": 20, "cache_read.input_tokens": 900, "cache_write.input_tokens": 80},
        "llm.token_count.": {"prompt": 1000, "prompt_details.cache_read": 900, "prompt_details.cache_write": 80},
    }
    spans = [span(BARE | {prefix + name: n for name, n in counts.items()}) for prefix, counts in told.items()]
    details = {"output_tokens": 9, "reasoning_tokens": 4, "text.output_tokens": 5, "audio.input_tokens": 70}
    flex = {"openai.response.service_tier": "flex"} | {f"gen_ai.usage.{name}": n for name, n in details.items()}
    load(trace, turn(agent(*spans, span(BARE | flex))))
    assert trace.rows(USAGE) == [*[(1000, None, 900, 80, None, None, None)] * 2, (None, 9, None, None, None, 4, "flex")]


def test_tools_that_the_provider_or_a_server_runs(trace):
    hosted = {"type": "server_tool_call", "id": "w", "name": "find", "server_tool_call": {"type": "find", "path": "a"}}
    found = {"type": "server_tool_call_response", "id": "w", "server_tool_call_response": {"hits": 1}}
    nested = hosted | {"server_tool_call": {"type": "find", "input": {"path": "a"}}}
    refused = found | {"server_tool_call_response": {"content": {"type": "find_error"}}}
    failed = hosted | {"server_tool_call": {"arguments": '{"path": "a"}', "status": "failed", "error": "down"}}
    summary = {"type": "compaction", "content": "so far"}
    mcp = {"mcp.method.name": "tools/call", "gen_ai.tool.name": "read"}
    wrapped = {"traceloop.span.kind": "tool", "traceloop.entity.name": "read", "traceloop.entity.output": '"A"'}
    stories = {
        "answered": chat([GO], DONE | {"parts": [hosted, found, *DONE["parts"]]}),
        "unanswered": chat([GO], DONE | {"parts": [summary, hosted, *DONE["parts"]]}),
        "refused": chat([GO], DONE | {"parts": [nested, refused]}),
        "failed": chat([GO], DONE | {"parts": [failed]}),
        "server": agent(
            chat([GO], calls("disk_read", c1="a")),
            span({"mcp.method.name": "tools/list"}),
            tool("disk_read", span(mcp | {"error.type": "tool_error"})),
            chat([GO], DONE),
        ),
        "exit": span({"gen_ai.tool.name": "bash", "process.exit.code": 3}),
        "function": span(wrapped | {"traceloop.entity.input": '{"args": [], "kwargs": {"path": "a"}}'}),
        "client": span(wrapped | {"traceloop.entity.input": '{"tool_name": "read", "arguments": {"path": "a"}}'}),
    }
    assert timelines(trace, {name: [root] for name, root in stories.items()}) == {
        "answered": ["human go", 'find a {"hits": 1}', "agent done"],
        "unanswered": ["human go", "other compaction", "system so far", "find a unknown", "agent done"],
        "refused": ["human go", 'find a {"type": "find_error"} error'],
        "failed": ["human go", "find a down error"],
        "server": ["human go", "disk_read a tool_error error", "agent done"],
        "exit": ["bash failed error"],
        "function": ["read a A"],
        "client": ["read a A"],
    }
    assert trace.rows("SELECT list(DISTINCT outcome), max(exit_code) FROM events") == [(["completed"], 3)]


def test_an_mcp_call_that_only_its_spans_name_tells_of(trace):
    [call] = turn(span({"mcp.method.name": "tools/call"}))
    load(trace, [call | {"name": "tools/call read"}])
    assert timeline(trace) == ["read"]


def test_a_subagent_that_starts_in_the_same_moment_as_its_call_follows_it(trace):
    spans = turn(agent(chat([GO], calls("ask", c1="q")), tool("ask", agent(chat([GO], DONE))), chat([GO], DONE)))
    for inner in spans[1:3]:
        inner["startTimeUnixNano"] = spans[3]["startTimeUnixNano"]
    load(trace, spans)
    assert timeline(trace) == ["human go", "ask q", "> parent go", "> agent done", "agent done"]


def test_a_tool_call_or_tokens_in_an_unread_dialect_are_named(trace):
    chain = span({"openinference.span.kind": "CHAIN", "llm.token_count.prompt": 5})
    repeated = span({"acme.total_tokens": 10}, chat([GO], DONE, span({"acme.output_tokens": 1})))
    done = load(trace, turn(agent(span({"acme.tool_name": "rm"}), span({"acme.inputTokens": 5}), chain, repeated)))
    named = sorted(re.findall(r"otel: ([\w.]*\w)", done.out + done.err))
    assert named == ["CHAIN", "acme.inputTokens", "acme.tool_name"]
    assert timeline(trace)[:3] == ["other acme.tool_name", "other acme.inputTokens", "other CHAIN"]


def test_spans_that_were_stored_before_their_conversation_was_known_count_once(trace):
    child, root = turn(agent(chat([GO], DONE)))
    child["attributes"] = [each for each in child["attributes"] if each["key"] != "gen_ai.conversation.id"]
    trace("import", trace.write("spans/1.json", export([child])))
    trace.write("spans/2.json", export([root]))
    assert "1 stored part joined in" in trace("import", "spans").out
    assert trace.rows("SELECT trace_id, input_tokens FROM traces") == [("shop:c", 10)]
