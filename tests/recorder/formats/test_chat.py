"""Lists of chat messages, and logs of the requests that hold them."""

import json

from tests.support.examples import json_lines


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
