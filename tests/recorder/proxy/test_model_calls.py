"""Traffic in which the provider holds the history, works in the background or compacts."""

import pytest

from recorder.cassette.codec import add_cassette
from recorder.formats import vcr
from tests.support.examples import json_lines
from tests.support.exchanges import answer, exchange, message, response, transcribed

CALL = {"type": "function_call", "id": "fc", "call_id": "c", "name": "read_file", "arguments": '{"path": "a.py"}'}
RESULT = {"type": "function_call_output", "call_id": "c", "output": "text"}
REPLIES = [response("r1", CALL), response("r2", answer("Read.") | {"id": "m2"}), response("r3", answer("Again."))]
GO = {"role": "user", "content": "Go."}
STORY = ["system: Be brief.", "human: Go.", "read: text", "agent: Read.", "human: Go.", "agent: Again."]
HELD = {
    "a chain": [
        {"input": "Go."},
        {"input": [RESULT], "previous_response_id": "r1"},
        {"input": "Go.", "previous_response_id": "r2"},
    ],
    "a conversation": [{"input": each, "conversation": {"id": "conv"}} for each in ("Go.", [RESULT], "Go.")],
    "references": [
        {"input": [GO]},
        {"input": [GO, {"type": "item_reference", "id": "fc"}, RESULT]},
        {"input": [GO, {"type": "item_reference", "id": "fc"}, RESULT, {"id": "m2"}, GO]},
    ],
}


def story(trace):
    assert {event.session_id for event in trace.events} == {"t"}
    told = (event for event in trace.events if event.kind != "model_call")
    return [f"{event.author or event.tool or event.kind}: {event.text or event.output}" for event in told]


def tokens(trace):
    return sum(event.input_tokens or 0 for event in trace.events)


@pytest.mark.parametrize("requests", HELD.values(), ids=HELD)
def test_history_that_the_provider_holds(trace, requests):
    pairs = [(each | {"instructions": "Be brief."}, reply) for each, reply in zip(requests, REPLIES, strict=True)]
    assert story(transcribed(*(exchange("/responses", *pair) for pair in pairs))) == STORY
    trace("import", trace.write("log.jsonl", json_lines(*({"request": a, "response": b} for a, b in pairs))))
    assert trace.rows("SELECT prompts, tool_calls, input_tokens FROM traces") == [(2, 1, 30)]


def test_items_that_are_put_into_a_conversation():
    trace = transcribed(
        exchange("/conversations", {"items": [{"role": "developer", "content": "Be brief."}]}, {"id": "conv"}),
        exchange("/conversations/conv/items", {"items": [GO]}, {"object": "list"}),
        exchange("/responses", {"conversation": "conv"}, response("r1", answer("Gone."))),
    )
    assert story(trace) == ["system: Be brief.", "human: Go.", "agent: Gone."]


def test_a_thread_of_anthropics():
    use = {"type": "tool_use", "id": "c", "name": "read_file", "input": {}}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "text"}]}
    follows = {"thread": {"type": "continue", "previous_message_id": "m1"}, "messages": [result]}
    trace = transcribed(
        exchange("/messages", {"thread": {"type": "create"}, "messages": [GO]}, message("m1", use)),
        exchange("/messages", follows, message("m2", {"type": "text", "text": "Read."})),
    )
    assert story(trace) == STORY[1:4]


@pytest.mark.parametrize(
    ("echo", "opening"),
    [
        (None, ['human: {"city": "Oslo"}']),
        ([{"role": "developer", "content": "Be brief."}, GO], ["system: Be brief.", "human: Go."]),
    ],
)
def test_a_stored_prompt(echo, opening):
    stored = {"prompt": {"id": "pmpt", "variables": {"city": "Oslo"}}}
    follows = stored | {"input": [RESULT], "previous_response_id": "r1"}
    pairs = zip([stored, follows], REPLIES, strict=False)
    trace = transcribed(*(exchange("/responses", asked, reply | {"instructions": echo}) for asked, reply in pairs))
    assert (story(trace), tokens(trace)) == ([*opening, *STORY[2:4]], 20)


def background(status, *output):
    return response("r1", *output, status=status, background=True, **({} if output else {"usage": None}))


BEGUN = exchange("/responses", {"input": "Go.", "background": True}, background("queued"))


def test_a_background_response_counts_once_however_often_it_is_fetched(trace):
    done = exchange("/responses/r1", None, background("completed", CALL))
    exchanges = [
        BEGUN,
        exchange("/responses/r1", None, {"error": {"message": "Busy"}}, 503),
        exchange("/responses/r1", None, background("in_progress")),
        exchange("/responses/r1?stream=true", None, [{"type": "response.completed", "response": REPLIES[0]}]),
        done,
        exchange("/responses/old", None, response("old", answer("From another day."))),
        exchange("/responses", {"input": [RESULT], "previous_response_id": "r1"}, REPLIES[1]),
    ]
    recorded = transcribed(*exchanges)
    assert (story(recorded), tokens(recorded), recorded.outcome) == (STORY[1:4], 20, "completed")

    add_cassette(recorded, ((vars(each) | {"upstream": "https://example.com"}, None) for each in exchanges))
    trace("import", trace.write("cassette.json", vcr.cassette(recorded)))
    assert trace.rows("SELECT tool_calls, input_tokens, exchanges FROM traces") == [(1, 20, 7)]


def test_a_background_response_that_gives_no_answer_is_not_completed():
    cancelled = exchange("/responses/r1/cancel", {}, background("cancelled"))
    assert [(each.outcome, each.outcome_reason) for each in (transcribed(BEGUN), transcribed(BEGUN, cancelled))] == [
        ("error", "the response was still running when it was last fetched"),
        ("error", "the response was cancelled"),
    ]


def test_openais_compaction():
    kept = [GO, {"type": "compaction", "id": "cmp", "encrypted_content": "QUJD" * 30}]
    trace = transcribed(
        exchange("/responses", {"input": [GO]}, response("r1", answer("Gone."))),
        exchange("/responses/compact", {"input": [GO, answer("Gone.")]}, response("r2", *kept)),
        exchange("/responses", {"input": [*kept, GO | {"content": "More."}]}, response("r3", answer("Done."))),
    )
    assert story(trace) == ["human: Go.", "agent: Gone.", "other: compaction", "human: More.", "agent: Done."]
    assert tokens(trace) == 30


def test_anthropics_compaction():
    summary, gone = {"type": "compaction", "content": "So far, so good."}, {"type": "text", "text": "Gone."}
    streamed = [
        {"type": "message_start", "message": message("m2")},
        {"type": "content_block_start", "index": 0, "content_block": summary | {"content": None}},
        {"type": "content_block_delta", "index": 0, "delta": summary | {"type": "compaction_delta"}},
        {"type": "message_stop"},
    ]
    shortened = [{"role": "assistant", "content": [summary]}, GO | {"content": "More."}]
    trace = transcribed(
        exchange("/messages", {"messages": [GO]}, message("m1", gone)),
        exchange("/messages", {"messages": [GO, message("m1", gone)], "compaction": {}}, streamed),
        exchange("/messages", {"messages": shortened}, message("m3", gone | {"text": "Done."})),
    )
    assert story(trace)[2:] == ["other: compaction", "system: So far, so good.", "human: More.", "agent: Done."]
