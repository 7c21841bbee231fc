"""OpenCode's sessions, gathered from any mix of its events, API answers and stored records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from recorder.normalize import jsontext
from recorder.normalize.gaps import REPEATED_IDS
from recorder.normalize.jsontext import as_list, as_object
from tracestore.model.events import Json

NOTE = "note"  # the role of a message that is neither a prompt nor a reply, which OpenCode 2 has
_PROGRESS = {"pending": 0, "running": 1, "completed": 2, "error": 2}
_ID_CLOCK = re.compile(r"prt_([0-9a-f]{12})")
_ID_CLOCK_PERIOD = 1 << 48


@dataclass
class Message:
    """One of OpenCode's messages: its own record, `info`, and its parts.

    It is `streamed` if an event stream showed it, and `removed` if one showed that the person took it back.
    `place` is its position among OpenCode 2's records.
    """

    info: Json = field(default_factory=dict)
    parts: dict[str, Json] = field(default_factory=dict)
    streamed: bool = False
    removed: bool = False
    place: int = 0

    @property
    def created(self) -> float:
        return _time(self.info, "created")

    def put_info(self, info: Json) -> None:
        if info and _has_time(info, "completed") >= _has_time(self.info, "completed"):
            self.info = info

    def put_part(self, part: Json) -> None:
        """Keep `part`, unless a later state of it is known. Sources overlap, and arrive in any order."""
        if _progress(part) >= _progress(self.parts.get(part["id"], {})):
            self.parts[part["id"]] = part

    def ordered_parts(self) -> list[Json]:
        """The parts in the order in which the model made them.

        Ids start with a clock that wraps around, so they are compared by their distance from one of them.
        """
        clocks = {key: int(clock[1], 16) for key in self.parts if (clock := _ID_CLOCK.match(key))}
        if len(clocks) < len(self.parts) or not clocks:
            return list(self.parts.values())
        origin = min(clocks.values()) - _ID_CLOCK_PERIOD // 2
        return [
            self.parts[key] for key in sorted(clocks, key=lambda key: ((clocks[key] - origin) % _ID_CLOCK_PERIOD, key))
        ]


@dataclass
class Notice:
    """A permission request, retry or error, which only the event stream reports."""

    kind: Literal["permission", "retry", "error"]
    data: Json
    message_id: str | None
    time: Any = None
    reply: str | None = None
    reply_time: Any = None


@dataclass
class Session:
    """One of OpenCode's sessions: its own record, `info`, with its messages and notices.

    `records` are its messages in the form of OpenCode 2, which `version2.py` converts once all sources are read.
    """

    id: str
    info: Json = field(default_factory=dict)
    messages: dict[str, Message] = field(default_factory=dict)
    notices: dict[str, Notice] = field(default_factory=dict)
    records: dict[str, Json] = field(default_factory=dict)
    latest_message_id: str | None = None

    @property
    def created(self) -> float:
        return _time(self.info, "created")

    @property
    def start(self) -> tuple[float, str]:
        """A key that sorts sessions by when they began."""
        return self.created or min((message.created for message in self.messages.values()), default=0), self.id

    def message(self, message_id: str) -> Message:
        if message_id not in self.messages:
            self.messages[message_id] = Message()
            self.latest_message_id = message_id
        return self.messages[message_id]

    def ordered_messages(self) -> list[Message]:
        """The messages by time, because ids wrap around. One whose own record is missing goes last."""
        return sorted(self.messages.values(), key=lambda m: (not m.info, m.created, m.place, m.info.get("id", "")))

    def put_info(self, info: Json) -> None:
        if info and _time(info, "updated") >= _time(self.info, "updated"):
            self.info = info

    def put_record(self, record: Json) -> None:
        if _has_time(record, "completed") >= _has_time(self.records.get(record["id"], {}), "completed"):
            self.records[record["id"]] = record

    def absorb(self, other: "Session") -> None:
        self.put_info(other.info)
        for record in other.records.values():
            self.put_record(record)
        for key, notice in other.notices.items():
            if notice.reply or key not in self.notices:
                self.notices[key] = notice
        for message_id, theirs in other.messages.items():
            ours = self.message(message_id)
            ours.streamed |= theirs.streamed
            ours.removed |= theirs.removed
            ours.put_info(theirs.info)
            for part in theirs.parts.values():
                ours.put_part(part)

    def taken_back(self) -> Iterator[list[Message]]:
        """Each run of messages that the person reverted. They stay in the session until the next prompt."""
        messages, first = self.ordered_messages(), as_object(self.info.get("revert")).get("messageID")
        start = next((n for n, each in enumerate(messages) if first and each.info.get("id") == first), len(messages))
        for is_gone, run in groupby(enumerate(messages), lambda pair: pair[1].removed or pair[0] >= start):
            if is_gone:
                yield [message for _, message in run]

    def started_children(self) -> Iterator[str]:
        for message in self.messages.values():
            yield from filter(None, map(child_id, message.parts.values()))


class Sessions(dict[str, Session]):
    """Sessions by id. Looking up an unknown id adds an empty session."""

    def __missing__(self, session_id: str) -> Session:
        if not isinstance(session_id, str):
            raise TypeError(f"the session id {session_id!r} is not text")
        return self.setdefault(session_id, Session(session_id))

    def apply(self, frame: Json) -> bool:
        """Take in one event of the stream; False if it is of a type that tells nothing about a session."""
        data = as_object(frame.get("properties"))
        match frame.get("type"):
            case "session.created" | "session.updated":
                self[data["info"]["id"]].put_info(data["info"])
            case "message.updated":
                message = self[data["info"]["sessionID"]].message(data["info"]["id"])
                message.streamed = True
                message.put_info(data["info"])
            case "message.removed":
                if removed := self[data["sessionID"]].messages.get(data["messageID"]):
                    removed.removed = True
            case "message.part.updated":
                self[data["part"]["sessionID"]].message(data["part"]["messageID"]).put_part(data["part"])
            case "message.part.delta":
                parts = self[data["sessionID"]].message(data["messageID"]).parts
                if (part := parts.get(data["partID"])) and not _has_time(part, "end"):
                    parts[part["id"]] = part | {data["field"]: part.get(data["field"], "") + data["delta"]}
            case "permission.asked" | "permission.updated":
                self._notice(frame, "permission", data["id"], data)
            case "permission.replied":
                if asked := self[data["sessionID"]].notices.get(data.get("requestID") or data["permissionID"]):
                    asked.reply = data.get("reply") or data["response"]
                    asked.reply_time = asked.reply_time or frame.get("received")
            case "session.status" if data["status"]["type"] == "retry":
                self._notice(frame, "retry", f"retry {data['status']}", data["status"])
            case "session.error" if data.get("sessionID") and data.get("error"):
                self._notice(frame, "error", f"error {frame.get('id') or data['error']}", data["error"])
            case _:
                return False
        return True

    def add_messages(self, messages: object, exported: Session | None = None) -> None:
        """Take in messages, as the messages API lists them, or the export of the session that is `exported`."""
        seen: dict[tuple[str, str, str], list[Json]] = {}

        def distinct(record: Json, kind: str, session_id: str) -> Json:
            """`record` with an id of its own. A tool that scrubs secrets can take ids for some, and give all one."""
            namesakes = seen.setdefault((session_id, kind, record["id"]), [])
            if record not in namesakes:
                namesakes.append(record)
            if not (place := namesakes.index(record)):
                return record
            REPEATED_IDS.note(session_id)
            return record | {"id": f"{record['id']}/{place + 1}"}

        for entry in as_list(messages):
            if exported and "type" in entry:
                exported.put_record(distinct(entry, "message", exported.id))
                continue
            session = self[entry["info"]["sessionID"]]
            info = distinct(entry["info"], "message", session.id)
            message = session.message(info["id"])
            message.put_info(info)
            for part in entry["parts"]:
                message.put_part(distinct(part, "part", session.id))

    def _notice(self, frame: Json, kind: Literal["permission", "retry", "error"], key: str, data: Json) -> None:
        session = self[frame["properties"]["sessionID"]]
        message_id = as_object(data.get("tool")).get("messageID") or data.get("messageID") or session.latest_message_id
        time = as_object(data.get("time")).get("created") or frame.get("received")
        session.notices.setdefault(key, Notice(kind, data, message_id, time))


def parse_frame(line: str) -> Json | None:
    """The event on one line of `/event` or `/global/event`, with or without its `data:` prefix."""
    body = line.strip().removeprefix("data:").lstrip()
    if not body.startswith("{"):
        return None
    frame: Json = jsontext.loads(body)
    return as_object(frame.get("payload")) or frame


def child_id(part: Json) -> str | None:
    """The session that a `task` call started."""
    if part.get("tool") not in ("task", "subagent"):
        return None
    metadata = as_object(as_object(part.get("state")).get("metadata"))
    return jsontext.as_text(metadata.get("sessionId") or metadata.get("sessionID"))


def _time(record: Json, name: str) -> float:
    return jsontext.as_integer(as_object(record.get("time")).get(name)) or 0


def _has_time(record: Json, name: str) -> bool:
    return _time(record, name) != 0


def _progress(part: Json) -> int:
    return _PROGRESS.get(as_object(part.get("state")).get("status", ""), 0) + _has_time(part, "end")
