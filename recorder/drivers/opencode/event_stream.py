"""What happens in a running OpenCode: its event stream, and what the stream did not deliver."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from recorder.drivers.opencode.client import Reader
from recorder.formats.opencode.sessions import Message, Session, Sessions
from tracestore.model.events import Json

_CONNECT_SECONDS = 10
_SETTLE_SECONDS = 0.05
_RECONNECT_SECONDS = 0.2
_GONE_SECONDS = 3


class Listener:
    """A thread that reads the event stream, and opens it again when it breaks. Each starts with `server.connected`."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._connected = threading.Event()
        self._closed = threading.Event()
        self._refusals = 0

    @property
    def server_gone(self) -> bool:
        return self._refusals * _RECONNECT_SECONDS > _GONE_SECONDS

    def start(self) -> bool:
        """False if the stream has not opened yet."""
        threading.Thread(target=self._listen, daemon=True).start()
        return self._connected.wait(_CONNECT_SECONDS)

    def close(self) -> None:
        """The frames that have arrived can still be taken."""
        self._closed.set()

    def next_frame(self) -> Json | None:
        with suppress(queue.Empty):
            return self._inbox.get(timeout=_SETTLE_SECONDS)
        return None

    def _listen(self) -> None:
        while not self._closed.is_set():
            began = time.monotonic()
            for frame in self._reader.events():
                if self._closed.is_set():
                    return
                self._refusals = 0
                self._connected.set()
                self._inbox.put(frame | {"received": now()})
            # A server that keeps us waiting is still there: it may be suspended, by Ctrl-Z.
            self._refusals += time.monotonic() - began < _CONNECT_SECONDS
            self._closed.wait(_RECONNECT_SECONDS)


def missed_records(reader: Reader, sessions: Sessions, session_id: str) -> Iterator[Json]:
    """What the messages API holds of a session and those below it, and `sessions` do not, as events."""
    known = sessions.get(session_id, Session(session_id)).messages
    for entry in reader.messages(session_id):
        message = known.get(entry["info"]["id"], Message())
        if entry["info"] != message.info:
            yield {"type": "message.updated", "properties": {"info": entry["info"]}}
        for part in entry["parts"]:
            if part != message.parts.get(part["id"]):
                yield {"type": "message.part.updated", "properties": {"part": part}}
    for child in reader.children(session_id):
        if child["id"] not in sessions or child != sessions[child["id"]].info:
            yield {"type": "session.updated", "properties": {"info": child}}
        yield from missed_records(reader, sessions, child["id"])


def now() -> int:
    """In OpenCode's unit, the millisecond."""
    return time.time_ns() // 1_000_000
