"""Messages in the shape of any model API, as one flat list of parts."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from recorder.normalize.content import block_text, blocks, objects, text_of
from recorder.normalize.jsontext import as_arguments, as_list, as_object, as_text, loads
from tracestore.model.events import Json, Status

PartKind = Literal["system", "user", "agent", "reasoning", "call", "result"]

_SPEAKERS: dict[str, PartKind] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("assistant", "model", "ai"), "agent"),
    **dict.fromkeys(("tool", "function"), "result"),
}


class MessagePart(NamedTuple):
    """One piece of a message: a text, reasoning, a tool call or its result.

    `text` and `args` are None where content was not captured. `message` numbers the message that it was in.
    """

    kind: PartKind
    text: str | None = None
    call_id: str | None = None
    name: str | None = None
    args: Json | None = None
    message: int = 0
    status: Status = "unknown"  # of a result


def structured(value: Any) -> Any:
    """`value` parsed, if it is the JSON text of blocks or a message. Else it is kept: it may be a person's words."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    try:
        parsed = loads(value)
    except ValueError:
        return value
    marks = {"role", "content", "tool_calls"} if isinstance(parsed, dict) else {"type", "text", "function"}
    return parsed if parsed and all(as_object(item).keys() & marks for item in as_list(parsed) or [parsed]) else value


def parts_of(messages: list[Json], usual_role: str) -> list[MessagePart]:
    parts: list[MessagePart] = []
    for number, message in enumerate(messages):
        for part, is_attachment in _message_parts(message, str(message.get("role") or usual_role).lower()):
            last = parts[-1] if parts else None
            # A reply comes back in the history in other pieces than it was sent in.
            continues = (is_attachment and part.kind == "user") or part.kind in ("agent", "system")
            if continues and last and (last.kind, last.message) == (part.kind, number):
                parts[-1] = last._replace(text="\n".join(filter(None, [last.text, part.text])) or None)
            elif part.kind != "agent" or part.text is None or part.text.strip():
                parts.append(part._replace(message=number))
    return parts


def _message_parts(message: Json, role: str) -> Iterator[tuple[MessagePart, bool]]:
    speaker = _SPEAKERS.get(role, "user")
    if "role" not in message and message.get("type") not in (None, "message"):
        yield _item_part(message), False
        return
    content = message.get("parts") or message.get("contents") or message.get("content")
    if message.get("tool_call_id") or (speaker == "result" and "parts" not in message):
        call_id = as_text(message.get("tool_call_id") or message.get("id"))
        yield MessagePart("result", _result_text(content), call_id, as_text(message.get("name"))), False
        return
    parsed = structured(content)
    for block in blocks(parsed if isinstance(parsed, list) else content):
        yield _block_part(block, speaker), "text" not in block and block.get("type") != "text"
    calls = objects(structured(message.get("tool_calls")) or [message.get("function_call")])
    yield from ((_call(call), False) for call in calls)
    if content is None and not calls:
        yield MessagePart(speaker), False


def _block_part(block: Json, speaker: PartKind) -> MessagePart:
    kind = str(block.get("type"))
    if call := block.get("function_call") or block.get("toolUse") or (kind.endswith(("_call", "tool_use")) and block):
        return _call(call)
    is_result = kind.endswith(("_call_response", "tool_result"))
    if result := block.get("function_response") or block.get("toolResult") or (is_result and block):
        output = next((result[key] for key in ("response", "result", "content") if key in result), None)
        status: Status = "error" if block.get("is_error") else "ok" if kind == "tool_result" else "unknown"
        return MessagePart("result", _result_text(output), _call_id(result), as_text(result.get("name")), status=status)
    text = as_text(block.get("content", block.get("text", block.get("thinking"))))
    if kind in ("reasoning", "thinking", "redacted_thinking") or block.get("thought"):
        return MessagePart("reasoning", text)
    return MessagePart(speaker, text if kind == "text" else block_text(block))


def _item_part(item: Json) -> MessagePart:
    """The part for an item of OpenAI's Responses API, which lists calls, results and reasoning beside messages."""
    kind = str(item["type"])
    if kind.endswith("_call"):
        return _call({"name": kind.removesuffix("_call"), **item})
    if kind.endswith("_output"):
        return MessagePart("result", _result_text(item.get("output", item.get("tools"))), _call_id(item))
    if kind == "reasoning":
        return MessagePart("reasoning", text_of(item.get("content") or item.get("summary")) or None)
    return MessagePart("system", block_text(item))


def _call(call: Json) -> MessagePart:
    function = as_object(call.get("function") or call.get("custom")) or call
    arguments = next((function[key] for key in ("arguments", "args", "input", "action") if key in function), None)
    args = None if arguments is None else as_arguments(arguments)
    return MessagePart("call", None, _call_id(call), as_text(function.get("name")), args)


def _call_id(block: Json) -> str | None:
    return as_text(block.get("tool_use_id") or block.get("toolUseId") or block.get("call_id") or block.get("id"))


def _result_text(output: object) -> str | None:
    is_blocks = isinstance(output, list) and output and all("text" in as_object(item) for item in output)
    return text_of(output) if is_blocks else as_text(output)
