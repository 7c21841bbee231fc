"""A scripted reply in each model API, as one document and as the events of a stream."""

import json
from collections.abc import Callable
from typing import NamedTuple

from recorder.cassette.exchange import Protocol
from recorder.scripted.dialect import NativeCall
from tracestore.model.events import Json

Encoded = tuple[Json, list[Json]]


class Utterance(NamedTuple):
    """What the model says in its reply of this `number`. `calls` are by their ids."""

    number: int
    model: str
    reasoning: str | None
    text: str | None
    calls: dict[str, NativeCall]
    input_tokens: int
    output_tokens: int


def body_of(said: Utterance, protocol: Protocol, *, streamed: bool) -> bytes:
    """Return the body of the response."""
    document, events = _ENCODERS[protocol](said)
    if not streamed:
        return json.dumps(document).encode()
    if protocol == "chat":
        return "".join(f"data: {data}\n\n" for data in (*map(json.dumps, events), "[DONE]")).encode()
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _chat(said: Utterance) -> Encoded:
    message: Json = {"role": "assistant", "content": said.text or ""}
    message |= {"reasoning_content": said.reasoning} if said.reasoning else {}
    for index, (key, call) in enumerate(said.calls.items()):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        message.setdefault("tool_calls", []).append(
            {"index": index, "id": key, "type": "function", "function": function}
        )
    usage = {"prompt_tokens": said.input_tokens, "completion_tokens": said.output_tokens}
    usage["total_tokens"] = said.input_tokens + said.output_tokens
    head = {"id": f"chatcmpl-{said.number}", "created": 0, "model": said.model}
    end = {"index": 0, "finish_reason": "tool_calls" if said.calls else "stop"}
    chunks: list[Json] = [
        *({"choices": [{"index": 0, "delta": {key: message[key]}}]} for key in _DELTAS if key in message),
        {"choices": [end | {"delta": {}}], "usage": usage},
    ]
    document = head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    return document, [head | {"object": "chat.completion.chunk"} | chunk for chunk in chunks]


def _messages(said: Utterance) -> Encoded:
    # Each block, the key of it that a stream sends as a delta, and that delta.
    blocks: list[tuple[Json, str, Json]] = []
    if said.reasoning:
        thought = {"type": "thinking", "thinking": said.reasoning, "signature": "scripted"}
        blocks.append((thought, "thinking", {"type": "thinking_delta", "thinking": said.reasoning}))
    if said.text:
        blocks.append(({"type": "text", "text": said.text}, "text", {"type": "text_delta", "text": said.text}))
    for key, call in said.calls.items():
        use = {"type": "tool_use", "id": key, "name": call.name, "input": call.arguments}
        blocks.append((use, "input", {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}))
    usage = {"input_tokens": said.input_tokens, "output_tokens": said.output_tokens}
    head = {"id": f"msg_{said.number}", "type": "message", "role": "assistant", "model": said.model, "usage": usage}
    end = {"stop_reason": "tool_use" if said.calls else "end_turn"}
    events: list[Json] = [{"type": "message_start", "message": head | {"content": []}}]
    for index, (block, key, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | {key: type(block[key])()}},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}]
    return head | end | {"content": [block for block, _, _ in blocks]}, events


def _responses(said: Utterance) -> Encoded:
    items: list[Json] = []
    if said.reasoning:
        summary = [{"type": "summary_text", "text": said.reasoning}]
        items.append({"type": "reasoning", "id": f"rs_{said.number}", "summary": summary})
    if said.text is not None:
        content = [{"type": "output_text", "text": said.text, "annotations": []}]
        items.append({"type": "message", "id": f"msg_{said.number}", "role": "assistant", "content": content})
    for key, (name, arguments, namespace) in said.calls.items():
        item = {"id": f"fc_{key}", "call_id": key, "name": name} | ({"namespace": namespace} if namespace else {})
        if isinstance(arguments, str):
            items.append(item | {"type": "custom_tool_call", "id": f"ctc_{key}", "input": arguments})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(arguments)})
    usage = {"input_tokens": said.input_tokens, "output_tokens": said.output_tokens}
    usage["total_tokens"] = said.input_tokens + said.output_tokens
    head = {"id": f"resp_{said.number}", "object": "response", "created_at": 0, "model": said.model, "output": []}
    document = head | {"status": "completed", "output": items, "usage": usage}
    events: list[Json] = [{"type": "response.created", "response": head}]
    for index, each in enumerate(items):
        place = {"output_index": index, "item": each}
        events.append({"type": "response.output_item.added"} | place)
        if each["type"] == "message":
            delta = {"item_id": each["id"], "output_index": index, "content_index": 0, "delta": said.text}
            events[-1]["item"] = each | {"content": [each["content"][0] | {"text": ""}]}
            events.append({"type": "response.output_text.delta"} | delta)
        events.append({"type": "response.output_item.done"} | place)
    events.append({"type": "response.completed", "response": document})
    return document, [event | {"sequence_number": number} for number, event in enumerate(events)]


_DELTAS = ("role", "reasoning_content", "content", "tool_calls")
_ENCODERS: dict[Protocol, Callable[[Utterance], Encoded]] = {
    "chat": _chat,
    "messages": _messages,
    "responses": _responses,
}
