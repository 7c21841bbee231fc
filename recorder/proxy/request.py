"""A request to a model: its conversation, which decides the reply, and its tools and settings."""

from dataclasses import dataclass
from functools import cached_property

from recorder.cassette.exchange import Exchange
from recorder.normalize.content import objects
from recorder.normalize.held_history import input_of
from recorder.normalize.jsontext import as_object, as_text, without
from recorder.normalize.messages import parts_of
from recorder.normalize.parts import MessagePart
from recorder.normalize.user_text import is_injected, split_injected
from tracestore.model.events import Json

_MESSAGES, _SYSTEM = ("messages", "input"), ("system", "instructions")
# They tell the provider whose request it is, and mean nothing to the model.
_BOOKKEEPING = ("prompt_cache_key", "user", "safety_identifier", "metadata", "client_metadata", "session_id")
_ATTACHMENT = "Called the Read tool with the following input:"


@dataclass
class ModelRequest:
    """The request of an exchange, read the same way in every protocol."""

    exchange: Exchange

    @cached_property
    def parts(self) -> list[MessagePart]:
        """The messages' parts as they were sent, the system prompt first.

        Reasoning, which clients drop as they please, is left out.
        """
        fields = self.exchange.fields
        messages = [{"role": "system", "content": fields[name]} for name in _SYSTEM if fields.get(name)]
        messages += (item for item in input_of(fields) if not _offers_tools(item))
        parts = parts_of(messages, "user") if self.exchange.protocol else []
        return [part for part in parts if part.kind != "reasoning"]

    @cached_property
    def told_apart(self) -> list[MessagePart]:
        """The parts, with reminders and attached files that the program sent in the user's role marked as `system`."""
        parts, attaching = [], -1
        for part in self.parts:
            if part.kind != "user":
                parts.append(part)
                continue
            for text in filter(str.strip, split_injected(part.text or "")):
                attaching = part.message if text.startswith(_ATTACHMENT) else attaching
                is_typed = attaching != part.message and not is_injected(text)
                parts.append(part._replace(text=text, kind="user" if is_typed else "system", name="injected"))
        return parts

    @cached_property
    def tools(self) -> dict[str, Json]:
        """The tools by name. Codex offers some in an item of the input, and in namespaces."""
        fields = self.exchange.fields
        added = (tool for item in input_of(fields) if _offers_tools(item) for tool in objects(item.get("tools")))
        offered = [*objects(fields.get("tools") or fields.get("functions")), *added]
        tools = [each for tool in offered for each in objects(tool.get("tools")) or [tool]]
        flat = [without(tool, "function", "cache_control") | as_object(tool.get("function")) for tool in tools]
        return {as_text(tool.get("name") or tool.get("type")) or "": tool for tool in flat}

    @property
    def settings(self) -> Json:
        return without(self.exchange.fields, *_MESSAGES, *_SYSTEM, *_BOOKKEEPING, "tools", "functions")


def _offers_tools(item: Json) -> bool:
    return item.get("type") == "additional_tools"


def side_calls(requests: list[ModelRequest]) -> set[int]:
    """The positions of the side calls: requests for a title or a summary, made in a session without its tools."""
    at_work = {asked.exchange.session for asked in requests if asked.tools and asked.exchange.protocol} - {None}
    return {
        number
        for number, asked in enumerate(requests)
        if asked.exchange.protocol and not asked.tools and asked.exchange.session in at_work
    }
