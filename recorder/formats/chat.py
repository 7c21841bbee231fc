"""Plain lists of messages, as OpenAI's two APIs and Anthropic's shape them."""

import hashlib
from collections.abc import Iterable, Iterator

from recorder.formats import anthropic_blocks
from recorder.formats.base import Format, Found, Log, Reading
from recorder.formats.content import blocks, content_id, leftover, objects, text_of
from recorder.formats.conversation import Conversation
from recorder.formats.logfile import LogFile, Record
from recorder.formats.unpacking import text_chunks
from recorder.formats.weaving import weave
from recorder.jsontext import as_arguments, as_list, as_object, as_text
from tracestore.events import Json, Trace

_LIST_KEYS = ("messages", "history", "input")
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_IN_COLUMNS = ("role", "content", "type", "tool_calls", "function_call", "reasoning_content", "reasoning", "thought")


def survey(file: LogFile) -> list[Found] | None:
    first = file.opening[:1]
    return [Found()] if first and (_is_message(first[0]) or any(_conversations(first[0]))) else None


def read(logs: list[Log], reading: Reading) -> Iterator[Trace]:
    for file in (reading.open(log.path) for log in logs):
        if _is_message(file.opening[0]):  # a message on each line
            digest = hashlib.sha256()
            for chunk in text_chunks(file.path, file.name):
                digest.update(chunk)
            yield from _traces(digest.hexdigest()[:24], {}, file.records(reading.problems), reading)
            continue
        for place, wrapper, messages in _longest(file, reading):
            records = (Record(f"{place}: message {n}", message, 0) for n, message in enumerate(messages, 1))
            yield from _traces(content_id([wrapper.get("system"), messages]), wrapper, records, reading)


def _is_message(value: object) -> bool:
    message = as_object(value)
    return message.get("role") in _ROLES and ("content" in message or "tool_calls" in message)


def _conversations(value: object) -> Iterator[tuple[Json, list[Json]]]:
    """Each list of messages in a record, with what wraps it."""
    wrapper = as_object(value)
    listed = next((wrapper[key] for key in _LIST_KEYS if isinstance(wrapper.get(key), list)), as_list(value))
    if any(map(_is_message, listed)):
        yield wrapper, listed
    elif isinstance(value, list):
        for item in value:
            yield from _conversations(item)


def _longest(file: LogFile, reading: Reading) -> Iterator[tuple[str, Json, list[Json]]]:
    """In a log of requests, each repeats the one before, which is then no conversation of its own."""
    held: tuple[str, Json, list[Json]] | None = None
    for place, value, _ in file.records(reading.problems):
        found = list(_conversations(value))
        if not found:
            reading.problems.append(f"{place}: there is no list of messages here.")
        for wrapper, messages in found:
            if held and not _continues(messages, held[2]):
                yield held
            held = (place, wrapper, messages)
    if held:
        yield held


def _continues(later: list[Json], earlier: list[Json]) -> bool:
    def gist(message: object) -> tuple[object, ...]:
        said = as_object(message)
        return said.get("role"), text_of(said.get("content")), said.get("tool_calls"), said.get("call_id")

    return len(later) >= len(earlier) and all(gist(a) == gist(b) for a, b in zip(earlier, later, strict=False))


def _traces(trace_id: str, wrapper: Json, records: Iterable[Record], reading: Reading) -> Iterator[Trace]:
    conversation = Conversation(trace_id)
    conversation.model = as_text(wrapper.get("model"))
    if system := wrapper.get("system") or wrapper.get("instructions"):
        conversation.say("system", text_of(system))

    def feed() -> Iterator[int]:
        for place, message, size in records:
            with reading.problems.noting(place):
                if unknown := _add(conversation, message):
                    reading.unknown[f"chat: {unknown}"] += 1
            yield size
        conversation.ending = ("completed", None)  # a saved request lacks its answer, and that is no fault

    conversation.feed = feed()
    if trace := weave(Trace(trace_id, "chat", blind_spots=["permissions"]), conversation, {}):
        yield trace


def _add(conversation: Conversation, message: Json) -> str | None:
    """Gives the role or type if it is unknown."""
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
        conversation.answer(as_text(ids[0]), text_of(message.get("content", message.get("output"))), "unknown")
    elif role == "user":
        content = list(blocks(message.get("content")))
        for block in content:
            if block.get("type") == "tool_result":
                anthropic_blocks.add_result(conversation, block)
        typed = [block for block in content if block.get("type") != "tool_result"]
        conversation.hear(typed, extra=leftover(message, *_IN_COLUMNS))
    elif role in ("system", "developer"):
        conversation.say("system", text_of(message.get("content")))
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
        anthropic_blocks.add_usage(conversation.step, as_object(message.get("usage")))


FORMAT = Format("chat", survey, read)
