"""The blocks of an Anthropic message, which Claude Code's logs and plain message lists both hold."""

from recorder.normalize.content import block_text, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_arguments, as_text
from recorder.normalize.results import end_call, ending_of_error
from tracestore.model.events import Json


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
