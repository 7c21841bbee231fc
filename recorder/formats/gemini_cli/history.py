"""A session's messages in their final form, from a log that repeats them and rewrites the model's history."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_list, as_object, as_text, without
from tracestore.model.events import Json

REWIND = "$rewindTo"


@dataclass
class ChatMessage:
    """A message, a rewind or an unknown record, with its `place` in the log.

    One that `is_copy` did not happen here: the program put it into the history, as it does after a compression.
    `calls` are the records of a reply's tool calls, by id, whichever message the log has them in.
    """

    place: str
    record: Json
    is_copy: bool = False
    calls: dict[str, Json] = field(default_factory=dict)

    @property
    def is_reply(self) -> bool:
        """Whether a model call gave it. The program also writes messages in the model's role."""
        return self.record.get("type") == "gemini" and any(map(self.record.get, ("model", "tokens", "toolCalls")))

    @property
    def has_only_calls(self) -> bool:
        return bool(self.record.get("toolCalls")) and not any(map(self.record.get, ("content", "tokens", "thoughts")))


class ChatHistory:
    """The header and the messages of one session. What the program removed from the model's history is kept.

    New content in a `$patch` or a `$set` is passed over: it is what the model is shown later, not what happened.
    """

    def __init__(self) -> None:
        self.header: Json = {}
        self._messages: dict[str, ChatMessage] = {}
        self._live: list[str] = []  # the ids that the model's history still has
        self._rewind: str | None = None  # the key of the record just before, if that was a rewind
        self._imported_at = ""
        self._reply: ChatMessage | None = None  # the latest, while no other message has gone to the model
        self._askers: dict[tuple[str, str], ChatMessage] = {}  # by the ids of a message and of a call in it

    def take(self, record: Json, place: str) -> None:
        rewind, self._rewind = self._rewind, None
        if REWIND in record:
            target = str(record[REWIND])
            self._live = list(takewhile(lambda key: key != target, self._live))
            self._rewind = f"{target}/rewind"
            self._messages.setdefault(self._rewind, ChatMessage(place, record))
        elif "$patch" in record:
            self._remove(map(str, as_list(record["$patch"].get("removeIds"))))
        elif "$set" in record:
            # The program goes back by itself after a failure or a cancellation, and only then notes the time at once.
            if rewind and record["$set"].keys() == {"lastUpdated"}:
                del self._messages[rewind]
            self._set(record["$set"], place)
        elif is_header(record):
            self.header = without(record, "messages") | self.header
            for number, message in enumerate(as_list(record.get("messages")), 1):
                self._put(message, f"{place}, message {number}")
        else:
            self._put(record, place)

    def messages(self) -> list[ChatMessage]:
        return [message for message in self._messages.values() if message.calls or not message.has_only_calls]

    def _put(self, value: object, place: str) -> None:
        record = as_object(value) or {"value": value}
        key, time = as_text(record.get("id")) or place, str(record.get("timestamp"))
        if record.get("toolCalls") and not record.get("content"):  # older versions add the next reply's thoughts
            thoughts = objects(record.get("thoughts"))
            record["thoughts"] = [each for each in thoughts if str(each.get("timestamp", "")) <= time]
        if key not in self._messages:
            self._add(key, ChatMessage(place, record), time)
        elif record.get("type") != "user":  # the context comes again under its id, long after it was given
            self._messages[key].place, self._messages[key].record = place, record
        # A call is the latest reply's, though it may be logged behind a notice, or added to a message of long ago.
        for number, call in enumerate(objects(record.get("toolCalls"))):
            call_id = as_text(call.get("id")) or f"{key}/{number}"
            self._askers.setdefault((key, call_id), self._reply or self._messages[key]).calls[call_id] = call

    def _add(self, key: str, message: ChatMessage, time: str) -> None:
        if key.startswith("import-"):  # the note with which `--session-file` opens a copy of another session
            self._imported_at = time
        message.is_copy = time < self._imported_at
        if message.record.get("type") in ("user", "gemini") and not (self._reply and message.has_only_calls):
            self._reply = message if message.is_reply else None
        self._messages[key] = message
        self._live.append(key)

    def _set(self, changes: Json, place: str) -> None:
        self.header |= without(changes, "messages")
        if "messages" in changes:
            listed = {str(message.get("id")): message for message in objects(changes["messages"])}
            removed = [key for key in self._live if key not in listed]
            for key, message in listed.items():
                if key not in self._messages:
                    self._put(message, place)
            self._remove(removed)

    def _remove(self, keys: Iterable[str]) -> None:
        """Take messages out of the model's history. If no real reply is left, the latest ones are its replacement."""
        removed = set(keys)
        latest = [self._messages[key] for key in takewhile(lambda key: key not in removed, reversed(self._live))]
        self._live = [key for key in self._live if key not in removed]
        is_replaced = removed and not any(self._messages[key].is_reply for key in self._live)
        if is_replaced and any(message.record.get("type") == "gemini" for message in latest):
            for message in latest:
                message.is_copy = True


def is_header(record: Json) -> bool:
    return "sessionId" in record and "projectHash" in record
