"""The blocks of a message's content, as Anthropic, Google and the OpenTelemetry conventions shape them."""

from recorder.normalize.content import block_text, text_of
from recorder.normalize.jsontext import as_integer, as_object, as_text
from recorder.normalize.parts import MessagePart, PartKind, call_id_of, call_part, compaction_part, result_text
from tracestore.model.events import Json


def block_part(block: Json, speaker: PartKind) -> MessagePart:
    """The part for one block of a message by `speaker`."""
    kind = str(block.get("type"))
    if call := block.get("function_call") or block.get("toolUse") or (kind.endswith(("_call", "tool_use")) and block):
        part = call_part(call)
        return part._replace(name=f"mcp__{block.get('server_name')}__{part.name}") if kind == "mcp_tool_use" else part
    if kind.endswith("tool_result"):
        return _tool_result(block)
    if result := block.get("function_response") or block.get("toolResult") or (kind.endswith("_response") and block):
        output = next((result[key] for key in ("response", "result", "content") if key in result), None)
        part = MessagePart("result", result_text(output), call_id_of(result), as_text(result.get("name")))
        return part._replace(status="error") if block.get("is_error") else part
    if kind == "compaction":
        return compaction_part(block)
    text = as_text(block.get("content", block.get("text", block.get("thinking"))))
    if kind in ("reasoning", "thinking", "redacted_thinking") or block.get("thought"):
        return MessagePart("reasoning", text)
    if speaker == "agent" and kind not in ("text", "refusal") and "text" not in block:
        return MessagePart("system", block_text(block), name=kind)
    return MessagePart(speaker, text if kind == "text" else block_text(block))


def _tool_result(block: Json) -> MessagePart:
    """The part for one of Anthropic's results. That of a tool which it runs itself is an object that tells the end."""
    told = as_object(block.get("content"))
    code = as_integer(told.get("return_code"))
    failed = block.get("is_error") or code or str(told.get("type")).endswith("_error")
    pieces = [told[key] for key in ("stdout", "stderr", "error_code", "error_message") if key in told]
    if "content" in block:
        text: str | None = text_of([*filter(None, pieces)] if pieces else block["content"])
    else:
        text = result_text(block.get("result"))  # as spans have it, if it was captured
    return MessagePart("result", text, call_id_of(block), status="error" if failed else "ok", exit_code=code)
