"""The blocks of an Anthropic message, which Claude Code's logs and plain message lists both hold."""

from recorder.normalize.content import block_text, text_of
from recorder.normalize.conversation import Conversation, set_usage
from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text
from recorder.normalize.results import end_call, ending_of_error
from tracestore.model.events import Event, Json


def add_reply_block(conversation: Conversation, block: Json, event_id: str | None = None) -> None:
    kind = str(block.get("type"))
    if kind.endswith("tool_use"):  # also the tools that the provider runs
        conversation.call(as_text(block.get("id")), str(block["name"]), as_arguments(block.get("input")))
    elif kind.endswith("tool_result"):
        add_result(conversation, block)
    elif kind.endswith("thinking"):
        conversation.add("reasoning", event_id, in_step=True, text=as_text(block.get("thinking")) or None)
    elif (text := block_text(block)).strip():
        conversation.add_message("agent", text, event_id)


def add_result(conversation: Conversation, block: Json) -> None:
    output = text_of(block.get("content"))
    call = conversation.add_result(as_text(block.get("tool_use_id")), output, "ok")
    end_call(conversation, call, ending_of_error(output) if block.get("is_error") else "ok")


def add_usage(step: Event, usage: Json) -> None:
    """Set a model call's token counts from Anthropic's `usage`, whose input count leaves out the cache."""
    if not usage:
        return
    read, written = (as_integer(usage.get(f"cache_{part}_input_tokens")) or 0 for part in ("read", "creation"))
    set_usage(
        step,
        input_tokens=(as_integer(usage.get("input_tokens")) or 0) + read + written,
        output_tokens=usage.get("output_tokens"),
        cache_read_tokens=read,
        cache_write_tokens=written,
        reasoning_tokens=as_object(usage.get("output_tokens_details")).get("thinking_tokens"),
    )
