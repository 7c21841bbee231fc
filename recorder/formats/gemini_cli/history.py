"""A session's messages in their final form, from a log that repeats them and rewrites the model's history."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_list, as_object, as_text, without
from tracestore.model.events import Json

REWIND = "$rewindTo"


@dataclass
class Message:
    """A message, a rewind or an unknown record, with its `place` in the log.

    One that `is_copy` did not happen here: the program put it into the history, as it does after a compression.
    """

    place: str
    record: Json
    is_copy: bool = False

    @property
    def is_reply(self) -> bool:
        """Whether a model call gave it. The program also writes messages in the model's role."""
        return self.record.get("type") == "gemini" and any(map(self.record.get, ("model", "tokens", "toolCalls")))


class History:
    """The header and the messages of one session. What the program removed from the model's history is kept.

    New content in a `$patch` or a `$set` is passed over: it is what the model is shown later, not what happened.
    """

    def __init__(self) -> None:
        self.header: Json = {}
        self._messages: dict[str, Message] = {}
        self._live: list[str] = []  # the ids that the model's history still has
        self._rewind: str | None = None  # the key of the record just before, if that was a rewind
        self._imported_at = ""

    def take(self, record: Json, place: str) -> None:
        rewind, self._rewind = self._rewind, None
        if REWIND in record:
            target = str(record[REWIND])
            self._live = list(takewhile(lambda key: key != target, self._live))
            self._rewind = f"{target}/rewind"
            self._messages.setdefault(self._rewind, Message(place, record))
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

    def messages(self) -> list[Message]:
        """The messages in order. Calls that were logged apart from their reply, behind a notice, are back in it."""
        messages: list[Message] = []
        reply: Json | None = None
        for message in self._messages.values():
            record = message.record
            if reply and record.get("toolCalls") and not record.get("tokens") and not record.get("content"):
                calls = objects(reply.get("toolCalls")) + objects(record["toolCalls"])
                reply["toolCalls"] = list({as_text(call.get("id")) or id(call): call for call in calls}.values())
                reply["thoughts"] = as_list(reply.get("thoughts")) + as_list(record.get("thoughts"))
                continue
            if record.get("type") in ("user", "gemini"):
                reply = record if message.is_reply else None
            messages.append(message)
        return messages

    def _put(self, value: object, place: str) -> None:
        record = as_object(value) or {"value": value}
        key, time = as_text(record.get("id")) or place, str(record.get("timestamp"))
        if known := self._messages.get(key):
            if record.get("type") != "user":  # the context comes again under its id, long after it was given
                known.place, known.record = place, record
            return
        if key.startswith("import-"):  # the note with which `--session-file` opens a copy of another session
            self._imported_at = time
        self._messages[key] = Message(place, record, is_copy=time < self._imported_at)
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
