"""Messages in the shape of any model API, as one flat list of parts."""

from collections.abc import Iterator
from typing import Any

from recorder.normalize.content import blocks, objects
from recorder.normalize.content_blocks import block_part
from recorder.normalize.jsontext import as_list, as_object, as_text, loads
from recorder.normalize.parts import MessagePart, PartKind, call_part, result_text
from recorder.normalize.responses_items import is_item, item_parts
from tracestore.model.events import Json

_SPEAKERS: dict[str, PartKind] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("assistant", "model", "ai"), "agent"),
    **dict.fromkeys(("tool", "function"), "result"),
}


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
            if continues and last and (last.kind, last.message) == (part.kind, number) and not (last.name or part.name):
                parts[-1] = last._replace(text="\n".join(filter(None, [last.text, part.text])) or None)
            elif part.kind != "agent" or part.text is None or part.text.strip():
                parts.append(part._replace(message=number))
    return parts


def _message_parts(message: Json, role: str) -> Iterator[tuple[MessagePart, bool]]:
    speaker = _SPEAKERS.get(role, "user")
    if is_item(message):
        yield from ((part, False) for part in item_parts(message))
        return
    content = message.get("parts") or message.get("contents") or message.get("content")
    if message.get("tool_call_id") or (speaker == "result" and "parts" not in message):
        call_id = as_text(message.get("tool_call_id") or message.get("id"))
        yield MessagePart("result", result_text(content), call_id, as_text(message.get("name"))), False
        return
    parsed = structured(content)
    for block in blocks(parsed if isinstance(parsed, list) else content):
        yield block_part(block, speaker), "text" not in block and block.get("type") != "text"
    calls = objects(structured(message.get("tool_calls")) or [message.get("function_call")])
    yield from ((call_part(call), False) for call in calls)
    if content is None and not calls:
        yield MessagePart(speaker), False
