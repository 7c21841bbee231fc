"""The reader of plain lists of messages, as OpenAI's two APIs and Anthropic's shape them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile, Record
from recorder.normalize.content import blocks, leftover, objects, text_of
from recorder.normalize.content_blocks import block_part
from recorder.normalize.conversation import Conversation
from recorder.normalize.held_history import HeldHistory, input_of
from recorder.normalize.ids import growing_id, prefix_ids
from recorder.normalize.jsontext import as_list, as_object, as_text, without
from recorder.normalize.parts import MessagePart, add_part, call_part
from recorder.normalize.problems import Problems
from recorder.normalize.responses_items import is_item, item_parts
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_api_usage, set_tier
from tracestore.model.events import Json, Trace

_LIST_KEYS = ("messages", "history", "input")
_LEANING = re.compile(rb'"(?:previous_(?:response|message)_id|conversation|prompt)": ?["{]|"item_reference"')
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_IN_COLUMNS = ("role", "content", "type", "tool_calls", "function_call", "reasoning_content", "reasoning", "thought")


class _Listed(NamedTuple):
    """A list of messages, with what wraps it. The messages of its `response`, if it has one, end the list."""

    wrapper: Json
    messages: list[Json]
    response: Json

    def ids(self) -> list[str]:
        """An id for each prefix of the list, made from what stays the same when a message is sent again."""
        start = [self.wrapper.get("model"), text_of(self.wrapper.get("system") or self.wrapper.get("instructions"))]
        return list(prefix_ids(start, map(_gist, self.messages)))


def survey(file: LogFile) -> list[SessionInfo] | None:
    return [SessionInfo()] if _is_one_list(file) or any(_lists(file.opening[:1])) else None


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    for file in (context.open(log.path) for log in logs):
        survey_only = file.records(Problems(), quietly=True)
        if _is_one_list(file):
            trace_id = growing_id(prefix_ids([None, ""], (_gist(each.value) for each in survey_only)), context.earlier)
            yield from _traces(trace_id, {}, file.records(context.problems), context, {})
            continue
        # Remembering every reply takes memory, so it is done only for a log that needs it.
        leans = any(file.matches(_LEANING, b'"'))
        first, second = (HeldHistory() if leans else None for _ in range(2))
        continued, bills = _requests(listed for record in survey_only for listed in _lists(record.value, first))
        for place, value, _ in file.records(context.problems):
            if not (found := list(_lists(value, second))):
                context.problems.append(f"{place}: there is no list of messages here.")
            for listed in found:
                if (ids := listed.ids())[-1] not in continued:
                    records = [Record(f"{place}: message {n}", each, 0) for n, each in enumerate(listed.messages, 1)]
                    own = {number: bills[key] for number, key in enumerate(ids) if key in bills}
                    yield from _traces(growing_id(ids, context.earlier), listed.wrapper, records, context, own)


def _is_one_list(file: LogFile) -> bool:
    """Whether each record of the file is a message, or an item between them."""
    return any(map(_is_message, file.opening))


def _is_message(value: object) -> bool:
    message = as_object(value)
    return message.get("role") in _ROLES and ("content" in message or "tool_calls" in message)


def _gist(message: object) -> list[object]:
    said = as_object(message)
    calls = [[call.get("id"), call.get("function")] for call in objects(said.get("tool_calls"))]
    return [said.get("role"), text_of(said.get("content")), calls, *map(said.get, ("name", "arguments", "output"))]


def _lists(value: object, held: HeldHistory | None = None) -> Iterator[_Listed]:
    """The lists in one record. `held` is for a log whose requests leave their history to the provider."""
    record = as_object(value)
    wrapper = as_object(record.get("request")) | without(record, "request", "response")
    response = as_object(record.get("response"))
    if held and response:
        wrapper = held.whole(wrapper, response.get("instructions"))
    listed = next((wrapper[key] for key in _LIST_KEYS if isinstance(wrapper.get(key), list)), as_list(value))
    is_exchange = isinstance(response.get("output"), list)
    if any(map(_is_message, listed)) or is_exchange:
        choices = [choice.get("message") for choice in objects(response.get("choices"))[:1]]
        answer = objects(choices or response.get("output") or [response] * _is_message(response))
        if held:
            held.remember(wrapper, as_text(response.get("id")), answer)
        unread = {} if answer else leftover({"response": record.get("response")}) or {}
        yield _Listed(wrapper | unread, [*(listed or input_of(wrapper)), *answer], response)
    elif isinstance(value, list):
        for item in value:
            yield from _lists(item, held)


def _requests(lists: Iterable[_Listed]) -> tuple[set[str], dict[str, Json]]:
    """The ids of the requests that a later one continues, and each response's model and usage.

    In a log of requests, each repeats an earlier one.
    """
    whole: set[str] = set()
    continued: set[str] = set()
    bills = {}
    for listed in lists:
        *beginnings, last = listed.ids()
        continued.update(whole.intersection(beginnings))
        whole.add(last)
        if listed.response:
            bills[last] = {key: listed.response.get(key) for key in ("model", "usage", "service_tier")}
    return continued, bills


def _traces(
    trace_id: str, wrapper: Json, records: Iterable[Record], context: ImportContext, bills: dict[int, Json]
) -> Iterator[Trace]:
    """The trace of one list of messages, unless it is empty.

    `bills` go by the number of the message that ended a response.
    """
    conversation = Conversation(trace_id)
    conversation.model = as_text(wrapper.get("model"))
    if system := wrapper.get("system") or wrapper.get("instructions"):
        conversation.add_message("system", text_of(system))

    def feed() -> Iterator[int]:
        for number, (place, message, size) in enumerate(records, 1):
            with context.problems.noting(place):
                if unknown := _add(conversation, message):
                    context.unknown[f"chat: {unknown}"] += 1
                _add_bill(conversation, bills.get(number) or message)
            yield size
        conversation.ending = ("completed", None)  # a saved request lacks its answer, and that is no fault
        if rest := leftover(wrapper, *_LIST_KEYS, "system", "instructions", "model", "tools", "trajectory"):
            conversation.add("other", text="request", extra=rest)

    conversation.feed = feed()
    if trace := join_subagents(Trace(trace_id, "chat", blind_spots=["permissions"]), conversation, {}):
        yield trace


def _add_bill(conversation: Conversation, response: Json) -> None:
    if usage := as_object(response.get("usage")):
        step = conversation.step or conversation.begin_step()
        step.model = as_text(response.get("model")) or step.model
        add_api_usage(conversation, usage)
        set_tier(step, response.get("service_tier"))


def _add(conversation: Conversation, message: Json) -> str | None:
    """Add one message or item to `conversation`, and return its role if that is unknown."""
    role = message.get("role")
    if is_item(message):
        _add_item(conversation, list(item_parts(message)))
        return None
    if role == "assistant":
        if conversation.step is None or "type" not in message:
            conversation.begin_step()
        _add_reply(conversation, message)
        return None
    conversation.step = None
    if role in ("tool", "function"):
        ids = as_list(message.get("tool_call_ids")) or [message.get("tool_call_id")]
        conversation.add_result(as_text(ids[0]), text_of(message.get("content")), "unknown")
    elif role == "user":
        content = list(blocks(message.get("content")))
        for block in content:
            if block.get("type") == "tool_result":
                add_part(conversation, block_part(block, "user"))
        typed = [block for block in content if block.get("type") != "tool_result"]
        conversation.add_user_message(typed, extra=leftover(message, *_IN_COLUMNS))
    elif role in ("system", "developer"):
        conversation.add_message("system", text_of(message.get("content")))
    else:
        conversation.add("other", text=str(role), extra=leftover(message))
        return str(role)
    return None


def _add_item(conversation: Conversation, parts: list[MessagePart]) -> None:
    """Add an item of the Responses API, which lists the parts of one reply one by one."""
    if parts[0].kind in ("result", "approval"):
        conversation.step = None
    elif conversation.step is None and parts[0].kind in ("call", "reasoning"):
        conversation.begin_step()
    for part in parts:
        add_part(conversation, part)


def _add_reply(conversation: Conversation, message: Json) -> None:
    if thought := message.get("reasoning_content") or message.get("reasoning"):
        conversation.add("reasoning", in_step=True, text=text_of(thought) or None)
    for block in blocks(message.get("content") or message.get("refusal")):
        add_part(conversation, block_part(block, "agent"))
    for call in objects(message.get("tool_calls") or [message.get("function_call")]):
        add_part(conversation, call_part(call))
    if conversation.step:
        conversation.step.extra = leftover(message, *_IN_COLUMNS)


FORMAT = Format("chat", survey, read)
