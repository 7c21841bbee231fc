"""The tools of the Responses and Messages APIs, which give the same calls in traffic and in a list of messages."""

import json

import pytest

from recorder.formats import chat
from recorder.formats.base import ImportContext, Log, SessionInfo
from recorder.normalize.tool_calls import describe_calls
from tests.support.exchanges import answer, exchange, message, response, transcribed

PROMPT = {"role": "user", "content": "Go."}
STOCK = {"server_label": "shop", "name": "stock", "arguments": '{"item": 3}'}


@pytest.fixture(params=["traffic", "list"])
def events_of(request, tmp_path):
    """The events of one reply's `made` and of what the program `sent` back. `then` is the next reply."""

    def events(made, sent=(), then=(), api="responses"):
        is_openai = api == "responses"
        said = made if is_openai else [{"role": "assistant", "content": made}]
        if request.param == "traffic":
            reply, key = (response, "input") if is_openai else (message, "messages")
            again = exchange(f"/{api}", {key: [PROMPT, *said, *sent]}, reply("r2", *then))
            return transcribed(exchange(f"/{api}", {key: [PROMPT]}, reply("r1", *made)), again).events
        (path := tmp_path / "list.json").write_text(json.dumps([PROMPT, *said, *sent, *then]))
        [trace] = chat.read([Log(path, SessionInfo())], context := ImportContext())
        assert (context.problems, context.unknown) == ([], {})
        describe_calls(trace, {})
        return trace.events

    return events


def calls(events):
    return [(e.tool, e.args, e.status, e.exit_code, e.output) for e in events if e.kind == "tool_call"]


def test_tools_that_openai_runs(events_of):
    failure = {"type": "http_error", "code": 503, "message": "Down"}
    made = [
        {"type": "mcp_list_tools", "id": "l", "tools": []},
        {"type": "web_search_call", "id": "a", "status": "completed", "action": {"type": "search", "query": "tax"}},
        {"type": "file_search_call", "id": "b", "status": "failed", "queries": ["tax"]},
        {"type": "code_interpreter_call", "id": "c", "status": "completed", "code": "1", "outputs": [{"logs": "1"}]},
        {"type": "mcp_call", "id": "d", "output": "4 left", **STOCK},
        {"type": "mcp_call", "id": "e", "status": "completed", "error": failure, **STOCK},
        {"type": "tool_search_call", "id": "f", "call_id": None, "arguments": {"paths": ["crm"]}},
        {"type": "tool_search_output", "id": "g", "call_id": None, "status": "completed", "tools": []},
        {"type": "image_generation_call", "id": "h", "status": "generating"},
        answer("Done."),
    ]
    events = events_of(made, [{"role": "user", "content": "Thanks."}], [answer("Welcome.")])
    assert calls(events) == [
        ("websearch", {"type": "search", "query": "tax"}, "ok", None, ""),
        ("resource", {"queries": ["tax"]}, "error", None, ""),
        ("code", {"code": "1"}, "ok", None, "1"),
        ("mcp__shop__stock", {"item": 3}, "ok", None, "4 left"),
        ("mcp__shop__stock", {"item": 3}, "error", None, "Down"),
        ("toolsearch", {"paths": ["crm"]}, "ok", None, "[]"),
        ("image", {}, "unfinished", None, None),
    ]
    assert [event.text for event in events if event.kind == "message"] == ["Go.", "Done.", "Thanks.", "Welcome."]


@pytest.mark.parametrize(
    ("outcomes", "status", "code"),
    [([0, 0], "ok", 0), ([2, 0], "error", 2), ([0, None], "unfinished", None)],
)
def test_the_shell(events_of, outcomes, status, code):
    call = {"type": "shell_call", "id": "s", "call_id": "c", "action": {"commands": ["rm a.py", "make"]}}
    runs = [{"stdout": "out", "stderr": "", "outcome": {"exit_code": each}} for each in outcomes]
    events = events_of([call], [{"type": "shell_call_output", "call_id": "c", "output": runs}])
    assert calls(events) == [("bash", {"command": "rm a.py\nmake"}, status, code, "out\nout")]
    assert [effect.path for event in events for effect in event.files or ()] == ["a.py"]


def test_patches(events_of):
    operations = [
        {"type": "create_file", "path": "new.py", "diff": "+a\n"},
        {"type": "update_file", "path": "old.py", "diff": "@@\n-a\n+b\n"},
        {"type": "delete_file", "path": "gone.py"},
    ]
    made = [{"type": "apply_patch_call", "call_id": each["path"], "operation": each} for each in operations]
    ends = zip(operations, ["completed", "failed", "completed"], strict=True)
    sent = [{"type": "apply_patch_call_output", "call_id": each["path"], "status": status} for each, status in ends]
    patches = [event for event in events_of(made, sent) if event.tool == "edit"]
    assert [(*each.files[0][:2], each.status) for each in patches] == [
        ("write", "new.py", "ok"),
        ("write", "old.py", "error"),
        ("delete", "gone.py", "ok"),
    ]
    assert patches[1].args == {"patch": "*** Begin Patch\n*** Update File: old.py\n@@\n-a\n+b\n*** End Patch"}


def test_an_mcp_call_that_needs_approval_is_one_call(events_of):
    made = [{"type": "mcp_approval_request", "id": key, **STOCK} for key in "ab"]
    sent = [{"type": "mcp_approval_response", "approval_request_id": key, "approve": key == "a"} for key in "ab"]
    ran = {"type": "mcp_call", "id": "m", "approval_request_id": "a", "output": "4 left", **STOCK}
    events = [event for event in events_of(made, sent, [ran]) if event.tool]
    assert [(each.reply or each.status, each.output) for each in events] == [
        ("once", None),
        ("ok", "4 left"),
        ("reject", None),
        ("denied", ""),
    ]


def test_tools_that_anthropic_runs(events_of):
    def ran(key, name, content, **args):
        use = {"type": "server_tool_use", "id": key, "name": name, "input": args}
        return [use, {"type": f"{name}_tool_result", "tool_use_id": key, "content": content}]

    made = [
        *ran("a", "web_search", {"type": "web_search_tool_result_error", "error_code": "too_many_requests"}),
        *ran("b", "web_search", []),
        *ran("c", "bash_code_execution", {"stdout": "", "stderr": "No rule", "return_code": 2}, command="make"),
        *ran("d", "code_execution", {"stdout": "4", "stderr": "", "return_code": 0}, code="2 + 2"),
        {"type": "mcp_tool_use", "id": "e", "server_name": "shop", "name": "stock", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "e", "is_error": True, "content": "Down"},
        {"type": "fallback", "from": {"model": "first"}, "to": {"model": "second"}},
        {"type": "text", "text": "Done."},
    ]
    events = events_of(made, [{"role": "user", "content": "Thanks."}], api="messages")
    assert calls(events) == [
        ("websearch", {}, "error", None, "too_many_requests"),
        ("websearch", {}, "ok", None, ""),
        ("bash", {"command": "make"}, "error", 2, "No rule"),
        ("code", {"code": "2 + 2"}, "ok", 0, "4"),
        ("mcp__shop__stock", {}, "error", None, "Down"),
    ]
    assert [event.text for event in events if event.kind == "message"] == ["Go.", "Done.", "Thanks."]
