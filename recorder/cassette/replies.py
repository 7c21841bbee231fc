"""The model's reply in a response, put together as if it had not been streamed."""

from dataclasses import dataclass, field

from recorder.cassette import sse
from recorder.cassette.exchange import Exchange
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_object, as_text
from recorder.normalize.messages import parts_of
from recorder.normalize.parts import MessagePart
from tracestore.model.events import Json

_LONGEST_ERROR = 500
_CUT_SHORT = {"abandoned": "the agent hung up before the reply ended", "cut": "the reply was cut short"}
_UNDER_WAY = dict.fromkeys(("queued", "in_progress"), "the response was still running when it was last fetched")
_NOT_DONE = _UNDER_WAY | {"cancelled": "the response was cancelled"}


@dataclass
class ModelReply:
    """A model's reply, in any protocol. `output` is its messages or items, and `instructions` a stored prompt's text.

    `is_finished` goes by the protocol's last event, at which clients hang up. A response that `is_background` goes on
    after that, until it `has_ended`.
    """

    id: str | None = None
    model: str | None = None
    usage: Json = field(default_factory=dict)
    parts: list[MessagePart] = field(default_factory=list)
    error: str | None = None
    is_finished: bool = False
    output: list[Json] = field(default_factory=list)
    instructions: object = None
    is_background: bool = False
    has_ended: bool = False


def reply_of(exchange: Exchange) -> ModelReply:
    reply = ModelReply()
    lines = sse.lines(exchange.body)
    events = [line.value for line in lines if isinstance(line.value, dict)]
    status = ""
    for event in events:
        told = as_object(event.get("response") or event.get("message")) or event
        reply.id, reply.model = reply.id or as_text(told.get("id")), reply.model or as_text(told.get("model"))
        reply.usage |= {name: count for name, count in as_object(told.get("usage")).items() if count is not None}
        reply.usage |= {"service_tier": told["service_tier"]} if told.get("service_tier") else {}
        if "response" in event or "output" in event:
            status, reply.instructions = str(told.get("status")), told.get("instructions")
            reply.is_background = bool(told.get("background"))
        if error := told.get("error") or (event if event.get("type") == "error" else None):
            reply.error = as_text(as_object(error).get("message") or error)
    is_document = len(lines) == 1 and bool(events)
    reply.is_finished = is_document or any(line.text == "[DONE]" for line in lines) or any(map(_is_last, events))
    if exchange.status and exchange.status >= 300:
        reply.error = f"{exchange.status}: {reply.error or exchange.body.strip()[:_LONGEST_ERROR]}"
    elif exchange.protocol or exchange.polled:
        read = {"chat": _chat, "responses": _responses, "messages": _messages}[exchange.protocol or "responses"]
        reply.output = read(events)
        # A compaction also lists what it keeps of its input.
        made = [item for item in reply.output if item.get("type") == "compaction" or not exchange.is_compaction]
        reply.parts = parts_of(made, "assistant")
        has_ended = exchange.ending == "whole" and any(map(_tells_why_it_stopped, events))  # `[DONE]` is optional
        if not (reply.error or reply.is_finished or has_ended):
            reply.error = _CUT_SHORT.get(exchange.ending, _CUT_SHORT["cut"])
        reply.has_ended = reply.is_finished and status not in _UNDER_WAY
        reply.error = reply.error or _NOT_DONE.get(status)
    return reply


def _is_last(event: Json) -> bool:
    return event.get("type") in ("message_stop", "response.completed", "response.incomplete", "response.failed")


def _tells_why_it_stopped(event: Json) -> bool:
    return any(choice.get("finish_reason") for choice in objects(event.get("choices")))


def _append(into: Json, name: str, fragment: object) -> None:
    if isinstance(fragment, str):
        into[name] = (as_text(into.get(name)) or "") + fragment


def _chat(events: list[Json]) -> list[Json]:
    """The message that Chat Completions events add up to, for the first choice."""
    thought, said, calls = {"type": "reasoning"}, {"type": "text", "text": ""}, list[Json]()
    at_index: dict[int | None, Json] = {}
    for choice in (choice for event in events for choice in objects(event.get("choices")) if not choice.get("index")):
        delta = as_object(choice.get("delta") or choice.get("message"))
        _append(thought, "text", delta.get("reasoning_content") or delta.get("reasoning") or None)
        for block in objects(delta.get("content")) or [{"text": delta.get("content") or delta.get("refusal")}]:
            _append(said, "text", block.get("text"))
        old_style = [{"index": 0, "function": delta["function_call"]}] if delta.get("function_call") else []
        for piece in objects(delta.get("tool_calls")) or old_style:
            call = at_index.get(index := as_integer(piece.get("index")))
            if call is None or piece.get("id") not in (None, "", call["id"]):
                calls.append(call := {"id": piece.get("id")})
                at_index[index] = call
            function = as_object(piece.get("function") or piece.get("custom"))
            call["name"] = call.get("name") or function.get("name")
            _append(call, "arguments", as_text(function.get("arguments", function.get("input"))))
    return [{"role": "assistant", "content": [thought, said] if "text" in thought else [said], "tool_calls": calls}]


def _responses(events: list[Json]) -> list[Json]:
    """The items that Responses API events add up to.

    An item is whole in its last event. Only one that was cut short needs its deltas.
    """
    items: dict[int | None, Json] = {}
    for event in events:
        kind, index = str(event.get("type")), as_integer(event.get("output_index", len(items)))
        if kind.startswith("response.output_item."):
            items[index] = as_object(event.get("item"))
        elif kind == "response.output_text.delta":
            item = items[index] = items.get(index, {}) | {"role": "assistant"}
            item["content"] = item.get("content") or ""
            _append(item, "content", event.get("delta"))
        elif output := objects(as_object(event.get("response") or event).get("output")):
            items = dict(enumerate(output))
    return list(items.values())


def _messages(events: list[Json]) -> list[Json]:
    """The message that Anthropic's Messages events add up to."""
    blocks: dict[int | None, Json] = {}
    for event in events:
        index = as_integer(event.get("index"))
        if event.get("type") == "content_block_start":
            blocks[index] = as_object(event.get("content_block"))
        elif event.get("type") == "content_block_delta" and index in blocks:
            delta = as_object(event.get("delta"))
            for name in ("text", "thinking", "content", "encrypted_content", "partial_json"):
                _append(blocks[index], name.replace("partial_json", "arguments"), delta.get(name) or None)
        elif content := objects(as_object(event.get("message") or event).get("content")):
            blocks = dict(enumerate(content))
    return [{"role": "assistant", "content": list(blocks.values())}]
