"""The parts of messages that only spans have, in the shapes that `parts_of` reads."""

import re
from collections.abc import Iterator

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text, without
from recorder.normalize.messages import parts_of
from recorder.normalize.parts import MessagePart
from tracestore.model.events import Json

# A call that the SDK refused to run, as one of an unknown tool, has no span.
_VERCEL_ERROR = re.compile(r"AI_\w+Error: ")
_HOSTED_OUTPUTS = ("error", "output", "outputs", "result", "results")
# What came of these shows in the call's result.
_APPROVALS = ("tool-approval-request", "tool-approval-response", "tool_approval_request", "tool_approval_response")


def span_parts(messages: list[Json], usual_role: str) -> list[MessagePart]:
    """The parts of a span's messages."""
    converted = [each for message in messages for each in _converted(message)]
    denied = {part["id"] for message in converted for part in objects(message.get("parts")) if part.get("is_denied")}
    return [
        part._replace(status="denied") if part.kind == "result" and part.call_id in denied else part
        for part in parts_of(converted, usual_role)
    ]


def _converted(message: Json) -> Iterator[Json]:
    given = message.get("parts") or message.get("content")
    if not (parts := objects(given)) or parts != given:
        yield message
        return
    kept = [_part(part) for part in parts if part.get("type") not in _APPROVALS]
    answered = [part.get("id") for part in parts if part.get("type") == "server_tool_call_response"]
    hosted = [part for part in parts if part.get("type") == "server_tool_call" and part.get("id") not in answered]
    kept += [_result_in_call(part.get("id"), as_object(part.get("server_tool_call"))) for part in hosted]
    if kept == parts:
        yield message
    elif kept:
        yield without(message, "content") | {"parts": kept}


def _part(part: Json) -> Json:
    match part.get("type"):
        case "tool-call":
            arguments = part.get("input", part.get("args"))
            return {"type": "tool_call", "id": part.get("toolCallId"), "name": part.get("toolName"), "args": arguments}
        case "tool-result":
            return _vercel_result(part)
        case "tool_call_response" if (response := as_object(part.get("response"))).get("denied") is True:
            return _denial(part.get("id"), response)
        case "tool_call_response" if _VERCEL_ERROR.match(str(part.get("response"))[:100]):
            return part | {"type": "tool_result", "is_error": True}
        case "server_tool_call":
            details = without(as_object(part.get("server_tool_call")), "type", "status", *_HOSTED_OUTPUTS)
            arguments = next((details[key] for key in ("arguments", "input", "action") if key in details), details)
            return part | {"type": "tool_call", "arguments": arguments}
        case "server_tool_call_response":
            details = without(as_object(part.get("server_tool_call_response")), "type")
            return {"content": details} | details | {"type": "tool_result", "id": part.get("id")}
        case "blob" | "file" | "image":
            data = part.get("content") or part.get("data") or part.get("image")
            media = part.get("mime_type") or part.get("mediaType") or part.get("mimeType")
            return {"data": data, "mimeType": media} if isinstance(data, str) and ":" not in data else part
    return part


def _result_in_call(call_id: object, details: Json) -> Json:
    """The result of a call that the provider ran, and reports in the call itself, as OpenAI does."""
    output = next((details[key] for key in _HOSTED_OUTPUTS if key in details), None)
    is_error = details.get("error") or details.get("status") == "failed"
    kind = "tool_result" if is_error or details.get("status") == "completed" else "tool_call_response"
    return {"type": kind, "id": call_id, "result": output, "is_error": is_error}


def _vercel_result(part: Json) -> Json:
    """A result in Vercel's SDK. Since version 5 it is an `output`, whose type says how the call ended."""
    output = as_object(part.get("output"))
    if output.get("type") == "execution-denied":
        return _denial(part.get("toolCallId"), output)
    is_error = part.get("isError") or output.get("type") in ("error-text", "error-json")
    result = output.get("value", part.get("result"))
    return {"type": "tool_result", "id": part.get("toolCallId"), "result": result, "is_error": is_error}


def _denial(call_id: object, details: Json) -> Json:
    return {"type": "tool_result", "id": as_text(call_id), "result": details.get("reason"), "is_denied": True}
