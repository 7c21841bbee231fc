"""The reader of plain lists of messages, as OpenAI's two APIs and Anthropic's shape them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile, Record
from recorder.normalize import anthropic_blocks
from recorder.normalize.content import blocks, leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.ids import growing_id, prefix_ids
from recorder.normalize.jsontext import as_arguments, as_list, as_object, as_text, without
from recorder.normalize.problems import Problems
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_api_usage
from tracestore.model.events import Json, Trace

_LIST_KEYS = ("messages", "history", "input")
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_IN_COLUMNS = ("role", "content", "type", "tool_calls", "function_call", "reasoning_content", "reasoning", "thought")


class _Listed(NamedTuple):
    """A list of messages, with what wraps it. `usage` is that of a response, whose messages end the list."""

    wrapper: Json
    messages: list[Json]
    usage: Json

    def ids(self) -> list[str]:
        """An id for each prefix of the list, made from what stays the same when a message is sent again."""
        start = [self.wrapper.get("model"), text_of(self.wrapper.get("system") or self.wrapper.get("instructions"))]
        return list(prefix_ids(start, map(_gist, self.messages)))


def survey(file: LogFile) -> list[SessionInfo] | None:
    first = file.opening[:1]
    return [SessionInfo()] if first and (_is_message(first[0]) or any(_lists(first[0]))) else None


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    for file in (context.open(log.path) for log in logs):
        survey_only = file.records(Problems(), quietly=True)
        if _is_message(file.opening[0]):  # a message on each line
            trace_id = growing_id(prefix_ids([None, ""], (_gist(each.value) for each in survey_only)), context.earlier)
            yield from _traces(trace_id, {}, file.records(context.problems), context, {})
            continue
        continued, usages = _requests(listed for record in survey_only for listed in _lists(record.value))
        for place, value, _ in file.records(context.problems):
            if not (found := list(_lists(value))):
                context.problems.append(f"{place}: there is no list of messages here.")
            for listed in found:
                if (ids := listed.ids())[-1] not in continued:
                    records = [Record(f"{place}: message {n}", each, 0) for n, each in enumerate(listed.messages, 1)]
                    usage = {number: usages[key] for number, key in enumerate(ids) if key in usages}
                    yield from _traces(growing_id(ids, context.earlier), listed.wrapper, records, context, usage)


def _is_message(value: object) -> bool:
    message = as_object(value)
    return message.get("role") in _ROLES and ("content" in message or "tool_calls" in message)


def _gist(message: object) -> list[object]:
    said = as_object(message)
    calls = [[call.get("id"), call.get("function")] for call in objects(said.get("tool_calls"))]
    return [said.get("role"), text_of(said.get("content")), calls, *map(said.get, ("name", "arguments", "output"))]


def _lists(value: object) -> Iterator[_Listed]:
    record = as_object(value)
    wrapper = as_object(record.get("request")) | without(record, "request", "response")
    listed = next((wrapper[key] for key in _LIST_KEYS if isinstance(wrapper.get(key), list)), as_list(value))
    if any(map(_is_message, listed)):
        response = as_object(record.get("response"))
        choices = [choice.get("message") for choice in objects(response.get("choices"))[:1]]
        answer = objects(choices or response.get("output") or [response] * _is_message(response))
        unread = {} if answer else leftover({"response": record.get("response")}) or {}
        yield _Listed(wrapper | unread, [*listed, *answer], as_object(response.get("usage")))
    elif isinstance(value, list):
        for item in value:
            yield from _lists(item)


def _requests(lists: Iterable[_Listed]) -> tuple[set[str], dict[str, Json]]:
    """The ids of the requests that a later one continues, and each request's usage.

    In a log of requests, each repeats an earlier one.
    """
    whole: set[str] = set()
    continued: set[str] = set()
    usages = {}
    for listed in lists:
        *beginnings, last = listed.ids()
        continued.update(whole.intersection(beginnings))
        whole.add(last)
        if listed.usage:
            usages[last] = listed.usage
    return continued, usages


def _traces(
    trace_id: str, wrapper: Json, records: Iterable[Record], context: ImportContext, usages: dict[int, Json]
) -> Iterator[Trace]:
    """The trace of one list of messages, unless it is empty.

    `usages` go by the number of the message that ended a response.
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
                if conversation.step:
                    add_api_usage(conversation.step, usages.get(number) or as_object(message.get("usage")))
            yield size
        conversation.ending = ("completed", None)  # a saved request lacks its answer, and that is no fault
        if rest := leftover(wrapper, *_LIST_KEYS, "system", "instructions", "model", "tools", "trajectory"):
            conversation.add("other", text="request", extra=rest)

    conversation.feed = feed()
    if trace := join_subagents(Trace(trace_id, "chat", blind_spots=["permissions"]), conversation, {}):
        yield trace


def _add(conversation: Conversation, message: Json) -> str | None:
    """Add one message to `conversation`, and return its role or type if that is unknown."""
    role, kind = message.get("role"), str(message.get("type"))
    if role == "assistant" or kind == "reasoning" or kind.endswith("_call"):
        # The Responses API lists the parts of one reply as items of their own.
        if conversation.step is None or "type" not in message:
            conversation.begin_step()
        _add_reply(conversation, message, kind)
        return None
    conversation.step = None
    if role in ("tool", "function") or kind.endswith("_output"):
        ids = as_list(message.get("tool_call_ids")) or [message.get("tool_call_id") or message.get("call_id")]
        conversation.add_result(as_text(ids[0]), text_of(message.get("content", message.get("output"))), "unknown")
    elif role == "user":
        content = list(blocks(message.get("content")))
        for block in content:
            if block.get("type") == "tool_result":
                anthropic_blocks.add_result(conversation, block)
        typed = [block for block in content if block.get("type") != "tool_result"]
        conversation.add_user_message(typed, extra=leftover(message, *_IN_COLUMNS))
    elif role in ("system", "developer"):
        conversation.add_message("system", text_of(message.get("content")))
    else:
        conversation.add("other", text=str(role or kind), extra=leftover(message))
        return str(role or kind)
    return None


def _add_reply(conversation: Conversation, message: Json, kind: str) -> None:
    thought = message.get("reasoning_content") or message.get("reasoning")
    if kind == "reasoning" or thought:
        text = text_of(thought or message.get("content") or message.get("summary"))
        conversation.add("reasoning", in_step=True, text=text or None)
    for block in blocks(message.get("content") or message.get("refusal")) if kind != "reasoning" else ():
        anthropic_blocks.add_reply_block(conversation, block)
    calls = (
        [message] if kind.endswith("_call") else objects(message.get("tool_calls") or [message.get("function_call")])
    )
    for call in calls:
        function = as_object(call.get("function") or call.get("custom")) or call
        arguments = as_arguments(function.get("arguments", function.get("input", function.get("action"))))
        name = as_text(function.get("name")) or kind.removesuffix("_call")
        conversation.call(as_text(call.get("call_id") or call.get("id")), name, arguments)
    if conversation.step and not kind.endswith("_call"):
        conversation.step.extra = leftover(message, *_IN_COLUMNS)


FORMAT = Format("chat", survey, read)
