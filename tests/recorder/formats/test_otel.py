"""OpenTelemetry spans, in the GenAI and OpenInference conventions."""

import base64
import gzip
import json
import re

import pytest

from tests.support.examples import LOGS
from tests.support.spans import (
    agent,
    calls,
    chat,
    export,
    load,
    result,
    said,
    span,
    timeline,
    timelines,
    tool,
    turn,
    user,
)

SAMPLES = LOGS / "otel"
TOTALS = "SELECT prompts, tool_calls, failed_tool_calls, subagents, input_tokens, output_tokens FROM traces"

GO, DONE, READ = user("go"), said("done"), calls("read", c1="a")
AFTER_READ = [GO, READ, result("c1", "A")]
READING = agent(chat([GO], READ), tool("read", call_id="c1", output="A"), chat(AFTER_READ, DONE))
READ_LINES = ["human go", "read a A", "agent done"]


@pytest.mark.parametrize(
    ("name", "totals", "blind"),
    [
        ("genai-pydantic-ai.jsonl.gz", (2, 6, 1, 1, 36836, 196), False),
        ("openinference-agents.json.gz", (2, 6, 1, 1, 36836, 196), False),
        ("genai-no-content.json.gz", (2, 7, 1, 1, 36836, 196), True),
        ("openinference-handoff.json.gz", (3, 6, 0, 2, 900, 9), False),
        ("genai-approval-no-content.json.gz", (3, 4, 1, 2, 800, 8), True),
    ],
)
def test_what_real_programs_exported(trace, name, totals, blind):
    assert trace("import", SAMPLES / name).status == 0
    spots = ["content"] * blind + ["file_contents", "permissions"]
    assert trace.rows(TOTALS.replace("SELECT", "SELECT blind_spots, outcome,")) == [(spots, "completed", *totals)]
    assert trace.rows("SELECT DISTINCT args IS NULL FROM tool_calls WHERE native_tool NOT LIKE 'transfer%'") == [
        (blind,)
    ]


def test_both_conventions_tell_the_same_conversation(trace):
    trace("import", SAMPLES / "genai-pydantic-ai.jsonl.gz", SAMPLES / "openinference-agents.json.gz")
    query = "SELECT list((kind, depth, author, text, tool, args, status, agent, model) ORDER BY seq) FROM events"
    one, other = trace.rows(query + " GROUP BY trace_id")
    assert one == other


def test_spellings_of_one_span_are_one_span(trace):
    spans = turn(READING, None)
    plain = json.dumps(export(spans))
    snake = re.sub(r'"\w+":', lambda key: re.sub("[A-Z]", lambda c: "_" + c[0].lower(), key[0]), plain)
    printed = re.sub(r'(?<=Id": ")\w+', lambda hexed: base64.b64encode(bytes.fromhex(hexed[0])).decode(), plain)
    tempo = plain.replace("resourceSpans", "batches").replace("scopeSpans", "instrumentationLibrarySpans")
    files = [trace.write(f"{n}.json", text) for n, text in enumerate([snake, printed, tempo])]
    for paths in (*([file] for file in files), files):
        assert trace("import", *paths, "--replace").status == 0
        assert timeline(trace) == READ_LINES
    assert trace.rows("SELECT trace_id, source FROM traces") == [(spans[0]["traceId"], "otel")]


INDEXED = {
    "llm.request.type": "chat",
    "gen_ai.prompt.10.role": "user",
    "gen_ai.prompt.10.content": "go",
    "gen_ai.prompt.2.role": "system",
    "gen_ai.prompt.2.content": "rules",
    "gen_ai.completion.0.tool_calls.0.name": "read",
    "gen_ai.completion.0.tool_calls.0.arguments": '{"path": "a"}',
}
CHOICE = {"tool_calls": [{"id": "c1", "function": {"name": "read", "arguments": '{"path": "a"}'}}]}
EVENTS = [
    ("gen_ai.system.message", {"content": "rules"}),
    ("gen_ai.user.message", {"content": "go"}),
    ("gen_ai.choice", {"message": json.dumps(CHOICE)}),
]
VERTEX = {
    "gen_ai.request.model": "m",
    "gcp.vertex.agent.llm_request": json.dumps(
        {"config": {"system_instruction": "rules"}, "contents": [{"role": "user", "parts": [{"text": "go"}]}]}
    ),
    "gcp.vertex.agent.llm_response": json.dumps(
        {"content": {"role": "model", "parts": [{"function_call": {"name": "read", "args": {"path": "a"}}}]}}
    ),
}
STRUCTURED = {
    "gen_ai.operation.name": "chat",
    "gen_ai.system_instructions": [{"type": "text", "content": "rules"}],
    "gen_ai.input.messages": [GO],
    "gen_ai.output.messages": [READ],
}
BARE = {"gen_ai.operation.name": "chat"}


def test_dialects_of_messages(trace):
    dialects = {
        "indexed": span(INDEXED),
        "events": span(BARE, events=EVENTS),
        "vertex": span(VERTEX),
        "values": span(STRUCTURED),
    }
    refusal = json.dumps({"content": [{"type": "text", "text": "no"}], "isError": True})
    ran = span({"gen_ai.tool.name": "read", "gcp.vertex.agent.tool_response": refusal})
    found = timelines(trace, {name: [agent(call, ran)] for name, call in dialects.items()})
    assert found == {name: ["system rules", "human go", "read a no error"] for name in dialects}


def nested(name, *middle):
    return agent(chat([user("why")], calls("ask", c1="q") if middle else DONE), *middle, name=name)


STORIES = {
    "parallel calls without ids": (
        [
            agent(
                chat([GO], calls("read", c1="a", c2="b")),
                tool("read", path="b", output="B", error="bad"),
                tool("read", path="a", output="A"),
            )
        ],
        ["human go", "read a A", "read b B error"],
    ),
    "a call only in messages": (
        [agent(chat([GO], READ), chat(AFTER_READ, DONE))],
        ["human go", "read a A unknown", "agent done"],
    ),
    "a call only as a span": ([agent(chat([GO], DONE), tool("ls", path="b"))], ["human go", "agent done", "ls b"]),
    "a call that both ends report": ([agent(tool("ls", tool("ls"), path="b"))], ["ls b"]),
    "a reply only in the next history": (
        [agent(chat([GO], None), tool("read", output="A"), chat(AFTER_READ, DONE))],
        READ_LINES,
    ),
    "the same prompt twice, with history and without": (
        [agent(chat([GO], DONE)), agent(chat([GO, DONE, GO], DONE)), agent(chat([GO], DONE))],
        ["human go", "agent done"] * 3,
    ),
    "a window that slides over repeated words": (
        [agent(chat([GO], DONE), chat([DONE, GO], DONE), chat([DONE, GO], DONE))],
        ["human go", "agent done"] * 3,
    ),
    "a retry": (
        [agent(chat([GO], None, error="overloaded"), chat([GO], DONE))],
        ["human go", "error overloaded error", "agent done"],
    ),
    "a retry of a call that kept no messages": (
        [agent(chat(None, None, error="overloaded"), chat([GO], DONE))],
        ["human go", "error overloaded error", "agent done"],
    ),
    "a summary within a turn": (
        [agent(chat([GO], READ), tool("read", output="A"), chat([user("so far")], DONE))],
        ["human go", "read a A", "system so far", "agent done"],
    ),
    "a summary between turns": (
        [READING, agent(chat([user("so far"), user("more")], DONE))],
        [*READ_LINES, "system so far", "human more", "agent done"],
    ),
    "earlier turns missing": (
        [agent(chat([*AFTER_READ, DONE, user("more")], DONE))],
        ["copied human go", "copied read a A unknown", "copied agent done", "human more", "agent done"],
    ),
    "a handoff that filters the history": (
        [span({}, agent(chat([GO], calls("pass", c1="x")), tool("pass"), name="desk"), agent(chat([GO], DONE)))],
        ["human go", "pass x", "agent done"],
    ),
    "two subagents, one nested, whose call ids repeat": (
        [
            agent(
                chat([GO], calls("ask", c1="x", c2="y")),
                tool("ask", nested("second"), call_id="c2"),
                tool("ask", nested("first", tool("ask", nested("inner"), call_id="c1")), call_id="c1"),
            )
        ],
        [
            *("human go", "ask x", "> parent why", "> ask q", "> > parent why", "> > agent done"),
            *("ask y", "> parent why", "> agent done"),
        ],
    ),
    "a subagent with no agent span": (
        [agent(chat([GO], calls("ask", c9="x")), tool("ask", *READING["children"]))],
        ["human go", "ask x", "> parent go", "> read a A", "> agent done"],
    ),
    "a subagent with no tool span": (
        [agent(chat([GO], READ), nested("helper"), chat(AFTER_READ, DONE))],
        ["human go", "read a A unknown", "> parent why", "> agent done", "agent done"],
    ),
}


def test_timelines(trace):
    found = timelines(trace, {story: roots for story, (roots, _) in STORIES.items()})
    assert found == {story: lines for story, (_, lines) in STORIES.items()}


def test_approvals_are_permissions(trace):
    trace("import", SAMPLES / "genai-approval-no-content.json.gz")
    rows = trace.rows("SELECT reply, status FROM events WHERE native_tool = 'rm' ORDER BY seq")
    assert rows == [("once", "ok"), (None, "ok"), ("reject", "denied"), (None, "denied")]


def test_times_are_the_spans_own(trace):
    spans = turn(READING)
    load(trace, spans)
    rows = trace.rows("SELECT epoch(ts), epoch(end_ts) FROM events WHERE kind <> 'message' ORDER BY seq")
    assert rows == [(int(s["startTimeUnixNano"]) / 1e9, int(s["endTimeUnixNano"]) / 1e9) for s in spans[:3]]


def test_conversations_across_files_and_imports(trace):
    first, other = turn(READING), turn(READING, "d")
    second = turn(agent(chat([*AFTER_READ, DONE, GO], DONE)))
    trace.write("logs/a.json", export(second + first[2:] + other))
    trace.write("logs/c.json", export(turn(READING), "bank"))
    trace("import", "logs")
    trace.write("logs/b.json", export(first[:3]))
    trace("import", "logs")
    rows = trace.rows("SELECT trace_id, prompts, tool_calls, input_tokens FROM traces ORDER BY 1")
    assert rows == [("bank:c", 1, 1, 20), ("shop:c", 2, 1, 30), ("shop:d", 1, 1, 20)]


def test_a_later_turn_imported_alone_continues_the_trace(trace):
    rules = user("rules", "system")
    timeline(trace, agent(chat([rules, GO], DONE)))
    lines = timeline(trace, agent(chat([rules, GO, DONE, user("more")], DONE)))
    assert lines == ["system rules", "human go", "agent done", "human more", "agent done"]


def test_a_subagent_that_is_still_running_is_no_trace_of_its_own(trace):
    [batch, *others] = gzip.decompress((SAMPLES / "genai-pydantic-ai.jsonl.gz").read_bytes()).splitlines()
    exports = [json.loads(line)["resourceSpans"][0] for line in (batch, *others)]
    spans = [each for resource in exports for scope in resource["scopeSpans"] for each in scope["spans"]]
    load(trace, spans[: [each["name"] for each in spans].index("invoke_agent investigator")])
    assert trace.rows("SELECT prompts, subagents, outcome FROM traces") == [(2, 1, "interrupted")]


def test_usage_counts_once_wherever_it_is(trace):
    usage = {"gen_ai.usage.input_tokens": 100}
    wrapped = span(BARE | usage, span({}, chat([GO], DONE)))
    hosted = span({"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": "1000"})
    load(trace, turn(agent(wrapped)), turn(span(BARE | usage, span(BARE), span(BARE))), turn(hosted))
    assert trace.rows("SELECT list(input_tokens ORDER BY seq) FROM events WHERE kind = 'model_call'") == [
        ([10, None, 100, 1000],)
    ]


def test_spans_without_messages_still_count(trace):
    load(trace, *(turn(agent(span(BARE), tool("read"), span(BARE))) for _ in range(2)))
    query = "SELECT prompts, tool_calls, 'content' IN blind_spots, (SELECT count(args) FROM events) FROM traces"
    assert trace.rows(query) == [(2, 2, True, 0)]


@pytest.mark.parametrize("root", [agent(chat([GO], None, error="no")), agent(chat([GO], READ), error="no")])
def test_a_failure_is_the_outcome(trace, root):
    load(trace, turn(root))
    assert trace.rows("SELECT outcome, outcome_reason FROM events WHERE kind = 'error'") == [("error", "no")]


def test_only_an_unknown_operation_is_reported(trace):
    others = [span({"gen_ai.operation.name": name, "gen_ai.usage.input_tokens": 5}) for name in ("embeddings", "dream")]
    done = load(trace, turn(agent(span({"http.method": "GET"}), *others, chat([GO], DONE))))
    assert re.findall(r"otel: \w+", done.out + done.err) == ["otel: dream"]
    assert timeline(trace) == ["other embeddings", "other dream", "human go", "agent done"]
    assert trace.rows("SELECT input_tokens FROM traces") == [(10,)]


def test_a_file_without_agents_has_no_session(trace):
    done = trace("import", trace.write("web.json", export(turn(span({"http.method": "GET"})))))
    assert "There is no session" in done.err
    assert not trace.files()


def test_bad_spans_are_named_and_the_rest_is_imported(trace):
    cut = span(BARE | {"gen_ai.input.messages": '[{"role": "us', "gen_ai.usage.input_tokens": 1})
    spans = turn(agent(*READING["children"], cut))
    bad = [spans[0] | {"spanId": "aa", "startTimeUnixNano": "soon"}, spans[0] | {"spanId": "bb", "traceId": None}, 7]
    done = trace("import", trace.write("spans.jsonl", json.dumps(export(bad + spans)) + "\n[]\n"))
    assert done.status == 2
    for place in (":1: span aa", ":1: span bb", ":1: span 3", f":1: span {spans[3]['spanId']}", ":2"):
        assert f"spans.jsonl{place}: " in done.err
    assert trace.rows(TOTALS) == [(1, 1, 0, 0, 21, None)]
