"""The parts that messages consist of in any model API, and the events that they become."""

from typing import Literal, NamedTuple

from recorder.normalize.blobs import without_blobs
from recorder.normalize.content import text_of
from recorder.normalize.conversation import Conversation, is_unanswered
from recorder.normalize.jsontext import as_arguments, as_object, as_text
from recorder.normalize.results import end_call, ending_of_error
from tracestore.model.events import Json, Status

PartKind = Literal["system", "user", "agent", "reasoning", "call", "result", "approval", "compaction"]


class MessagePart(NamedTuple):
    """One piece of a message: a text, reasoning, a tool call, its approval or result, or a summary of the history.

    `text` and `args` are None where content was not captured. `message` numbers the message that it was in.
    A `system` part that has a `name` is the provider's note of that type, which nobody said.
    """

    kind: PartKind
    text: str | None = None
    call_id: str | None = None
    name: str | None = None
    args: Json | None = None
    message: int = 0
    status: Status = "unknown"  # of a result or an approval
    exit_code: int | None = None


def call_part(call: Json) -> MessagePart:
    function = as_object(call.get("function") or call.get("custom")) or call
    arguments = next((function[key] for key in ("arguments", "args", "input") if key in function), None)
    args = None if arguments is None else as_arguments(arguments)
    return MessagePart("call", None, call_id_of(call), as_text(function.get("name")), args)


def compaction_part(block: Json) -> MessagePart:
    """The part for a summary that the provider wrote. One that is encrypted is known again by its hash."""
    summary = as_text(block.get("content"))
    return MessagePart("compaction", summary, None if summary else without_blobs(block).get("encrypted_content"))


def call_id_of(block: Json) -> str | None:
    return as_text(block.get("tool_use_id") or block.get("toolUseId") or block.get("call_id") or block.get("id"))


def result_text(output: object) -> str | None:
    is_blocks = isinstance(output, list) and output and all("text" in as_object(item) for item in output)
    return text_of(output) if is_blocks else as_text(output)


def add_part(into: Conversation, part: MessagePart, event_id: str | None = None) -> None:
    """Add a part that is not the person's words."""
    waiting = call if (call := into.called(part.call_id)) and is_unanswered(call) else None
    if part.kind == "call":
        # A call that had to be approved is listed once more when it runs.
        if not (waiting and into.is_granted(waiting)):
            into.call(part.call_id, part.name or "unknown", part.args)
    elif part.kind == "result":
        call = into.add_result(part.call_id, part.text, part.status)
        if part.status in ("ok", "error"):
            end_call(into, call, ending_of_error(part.text or "") if part.status == "error" else "ok")
        call.exit_code = call.exit_code if part.exit_code is None else part.exit_code
    elif part.kind == "approval":
        if waiting:
            into.add_permission(waiting, "once" if part.status == "ok" else "reject")
        if waiting and part.status != "ok":
            into.add_result(part.call_id, part.text or "", "denied")
    elif part.kind == "reasoning":
        into.add("reasoning", event_id, in_step=True, text=part.text or None)
    elif part.kind == "compaction":
        into.add("other", event_id, text="compaction")
        if part.text:
            into.add_message("system", part.text, event_id and f"{event_id}/summary")
    elif part.name:
        into.add("other", event_id, text=part.name, output=part.text)
    elif (part.text or "").strip():
        into.add_message("agent" if part.kind == "agent" else "system", part.text or "", event_id)
