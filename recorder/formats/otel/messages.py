"""What a model was given and what it replied, from any dialect, as one flat list of parts each."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from recorder.formats.content import block_text, blocks, objects, text_of
from recorder.formats.otel.spans import Span
from recorder.formats.problems import Problems
from recorder.jsontext import as_arguments, as_list, as_object, as_text, loads
from tracestore.events import Json

PartKind = Literal["system", "user", "agent", "reasoning", "call", "result"]

_SPEAKERS: dict[str, PartKind] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("assistant", "model", "ai"), "agent"),
    **dict.fromkeys(("tool", "function"), "result"),
}
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
# OpenInference repeats the name of what a key belongs to.
_FILLERS = {"message", "tool_call", "message_content"}


class Part(NamedTuple):
    """`text` and `args` are None where content was not captured. `message` numbers the message that it was in."""

    kind: PartKind
    text: str | None = None
    call_id: str | None = None
    name: str | None = None
    args: Json | None = None
    message: int = 0


def exchange(span: Span, problems: Problems) -> tuple[list[Part], list[Part]]:
    """A limit on the length of attributes can ruin one side, which leaves the other worth having."""
    given: list[Part] = []
    reply: list[Part] = []
    with problems.noting(span.place):
        given = _parts(_given(span), "user")
    with problems.noting(span.place):
        reply = _parts(_reply(span), "assistant")
    return given, reply


def _given(span: Span) -> list[Json]:
    request = as_object(_parsed(span.first("gcp.vertex.agent.llm_request")))
    messages = (
        objects(_parsed(_anywhere(span, "gen_ai.input.messages")))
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
        or _indexed(span, "llm.output_messages.")
        or _indexed(span, "gen_ai.completion.")
        or [_choice(body) for name, body in _events(span) if name == "gen_ai.choice"]
        or objects([as_object(_parsed(span.first("gcp.vertex.agent.llm_response"))).get("content")])
    )


def _anywhere(span: Span, key: str) -> Any:
    return span.first(key) or next((details[key] for _, details in span.events if key in details), None)


def _parsed(value: Any) -> Any:
    return loads(value) if value and isinstance(value, str) else value


def _structured(value: Any) -> Any:
    """Text that may be blocks or a message as JSON, and may as well be a person's words."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    try:
        parsed = loads(value)
    except ValueError:
        return value
    marks = {"role", "content", "tool_calls"} if isinstance(parsed, dict) else {"type", "text", "function"}
    return parsed if parsed and all(as_object(item).keys() & marks for item in as_list(parsed) or [parsed]) else value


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
    message = _structured(body.get("message", body))
    return message if isinstance(message, dict) else {"content": message}


def _parts(messages: list[Json], usual_role: str) -> list[Part]:
    parts: list[Part] = []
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


def _message_parts(message: Json, role: str) -> Iterator[tuple[Part, bool]]:
    speaker = _SPEAKERS.get(role, "user")
    content = message.get("parts") or message.get("contents") or message.get("content")
    if message.get("tool_call_id") or (speaker == "result" and "parts" not in message):
        call_id = as_text(message.get("tool_call_id") or message.get("id"))
        yield Part("result", _result_text(content), call_id, as_text(message.get("name"))), False
        return
    structured = _structured(content)
    for block in blocks(structured if isinstance(structured, list) else content):
        yield _block_part(block, speaker), "text" not in block and block.get("type") != "text"
    calls = objects(_structured(message.get("tool_calls")))
    yield from ((_call(call), False) for call in calls)
    if content is None and not calls:
        yield Part(speaker), False


def _block_part(block: Json, speaker: PartKind) -> Part:
    kind = str(block.get("type"))
    if call := block.get("function_call") or block.get("toolUse") or (kind.endswith(("_call", "tool_use")) and block):
        return _call(call)
    is_result = kind.endswith(("_call_response", "tool_result"))
    if result := block.get("function_response") or block.get("toolResult") or (is_result and block):
        output = next((result[key] for key in ("response", "result", "content") if key in result), None)
        return Part("result", _result_text(output), _call_id(result), as_text(result.get("name")))
    text = as_text(block.get("content", block.get("text", block.get("thinking"))))
    if kind in ("reasoning", "thinking") or block.get("thought"):
        return Part("reasoning", text)
    return Part(speaker, text if kind == "text" else block_text(block))


def _call(call: Json) -> Part:
    function = as_object(call.get("function")) or call
    arguments = next((function[key] for key in ("arguments", "args", "input") if key in function), None)
    args = None if arguments is None else as_arguments(arguments)
    return Part("call", None, _call_id(call), as_text(function.get("name")), args)


def _call_id(block: Json) -> str | None:
    return as_text(block.get("tool_use_id") or block.get("toolUseId") or block.get("id"))


def _result_text(output: object) -> str | None:
    is_blocks = isinstance(output, list) and output and all("text" in as_object(item) for item in output)
    return text_of(output) if is_blocks else as_text(output)
