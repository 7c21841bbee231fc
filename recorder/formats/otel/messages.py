"""The messages in a span, in any dialect: what a model was given, and what it replied."""

from collections.abc import Iterator
from typing import Any

from recorder.formats.otel.parts import span_parts
from recorder.formats.otel.spans import Span
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, loads
from recorder.normalize.messages import structured
from recorder.normalize.parts import MessagePart
from recorder.normalize.problems import Problems
from tracestore.model.events import Json

_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
# OpenInference repeats the name of what a key belongs to.
_FILLERS = {"message", "tool_call", "message_content"}


def exchange(span: Span, problems: Problems) -> tuple[list[MessagePart], list[MessagePart]]:
    """The input and the reply of a model span.

    Each is read by itself, since a limit on the length of attributes can ruin one and leave the other worth having.
    """
    given: list[MessagePart] = []
    reply: list[MessagePart] = []
    with problems.noting(span.place):
        given = span_parts(_given(span), "user")
    with problems.noting(span.place):
        reply = span_parts(_reply(span), "assistant")
    return given, reply


def _given(span: Span) -> list[Json]:
    request = as_object(_parsed(span.first("gcp.vertex.agent.llm_request")))
    messages = (
        objects(_parsed(_anywhere(span, "gen_ai.input.messages")))
        or objects(_parsed(span.first("ai.prompt.messages")))
        or _indexed(span, "llm.input_messages.")
        or _indexed(span, "gen_ai.prompt.")
        or [{"role": _MESSAGE_EVENTS[name], **body} for name, body in _events(span) if name in _MESSAGE_EVENTS]
        or objects(request.get("contents"))
    )
    system = _anywhere(span, "gen_ai.system_instructions") or as_object(request.get("config")).get("system_instruction")
    if not system or any(message.get("role") == "system" for message in messages):
        return messages
    return [{"role": "system", "content": system}, *messages]


def _reply(span: Span) -> list[Json]:
    return (
        objects(_parsed(_anywhere(span, "gen_ai.output.messages")))
        or _vercel_reply(span)
        or _indexed(span, "llm.output_messages.")
        or _indexed(span, "gen_ai.completion.")
        or [_choice(body) for name, body in _events(span) if name == "gen_ai.choice"]
        or objects([as_object(_parsed(span.first("gcp.vertex.agent.llm_response"))).get("content")])
    )


def _vercel_reply(span: Span) -> list[Json]:
    """The reply in the attributes of Vercel's SDK, where what a provider's own tool returned is missing."""
    texts = {
        "reasoning": span.text("ai.response.reasoning"),
        "text": span.text("ai.response.text", "ai.response.object"),
    }
    parts: list[Json] = [{"type": kind, "text": text} for kind, text in texts.items() if text]
    for call in objects(_parsed(span.first("ai.response.toolCalls"))):
        parts.append(call | {"type": "tool-call"})
        if call.get("providerExecuted") or span.first("ai.response.finishReason") == "stop":
            parts.append({"type": "tool_call_response", "id": call.get("toolCallId")})
    return [{"role": "assistant", "parts": parts}] if parts else []


def _anywhere(span: Span, key: str) -> Any:
    return span.first(key) or next((details[key] for _, details in span.events if key in details), None)


def _parsed(value: Any) -> Any:
    return loads(value) if value and isinstance(value, str) else value


def _indexed(span: Span, prefix: str) -> list[Json]:
    tree: Json = {}
    for key, value in span.attributes.items():
        if key.startswith(prefix):
            *path, last = (step for step in key.removeprefix(prefix).split(".") if step not in _FILLERS)
            branch = tree
            for step in path:
                branch = branch.setdefault(step, {})
            branch[last] = value
    return objects(_with_lists({key: value for key, value in tree.items() if key.isdecimal()}))


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if all(key.isdecimal() for key in tree):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _with_lists(value) for key, value in tree.items()}


def _events(span: Span) -> Iterator[tuple[str, Json]]:
    for name, details in span.events:
        yield name, as_object(_parsed(details.get("gen_ai.event.content"))) or details
    for body in objects(_parsed(span.first("events"))):  # early Pydantic AI
        yield str(body.get("event.name")), body


def _choice(body: Json) -> Json:
    message = structured(body.get("message", body))
    return message if isinstance(message, dict) else {"content": message}
