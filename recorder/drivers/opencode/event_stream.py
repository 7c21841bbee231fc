"""What happens in a running OpenCode: its event stream, and what the stream did not deliver."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from recorder.drivers.opencode.client import ReadOnlyClient
from recorder.formats.opencode.sessions import Message, Session, Sessions
from tracestore.model.events import Json

_CONNECT_SECONDS = 10
_SETTLE_SECONDS = 0.05
_RECONNECT_SECONDS = 0.2
_GONE_SECONDS = 3


class EventStream:
    """The server's events, read by a thread that reconnects. Each connection starts with `server.connected`."""

    def __init__(self, client: ReadOnlyClient) -> None:
        self._client = client
        self._inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._connected = threading.Event()
        self._closed = threading.Event()
        self._refusals = 0

    @property
    def server_gone(self) -> bool:
        return self._refusals * _RECONNECT_SECONDS > _GONE_SECONDS

    def start(self) -> bool:
        """Start reading, and return whether the stream has opened yet."""
        threading.Thread(target=self._listen, daemon=True).start()
        return self._connected.wait(_CONNECT_SECONDS)

    def close(self) -> None:
        """Stop reading. The frames that have arrived can still be taken."""
        self._closed.set()

    def next_frame(self) -> Json | None:
        """Return the next event, or None if none comes within a moment."""
        with suppress(queue.Empty):
            return self._inbox.get(timeout=_SETTLE_SECONDS)
        return None

    def _listen(self) -> None:
        while not self._closed.is_set():
            began = time.monotonic()
            for frame in self._client.events():
                if self._closed.is_set():
                    return
                self._refusals = 0
                self._connected.set()
                self._inbox.put(frame | {"received": now()})
            # A server that keeps us waiting is still there: it may be suspended, by Ctrl-Z.
            self._refusals += time.monotonic() - began < _CONNECT_SECONDS
            self._closed.wait(_RECONNECT_SECONDS)


def missed_records(client: ReadOnlyClient, sessions: Sessions, session_id: str) -> Iterator[Json]:
    """Yield, as events, what the messages API holds of a session and those below it, and `sessions` do not."""
    known = sessions.get(session_id, Session(session_id)).messages
    for entry in client.messages(session_id):
        message = known.get(entry["info"]["id"], Message())
        if entry["info"] != message.info:
            yield {"type": "message.updated", "properties": {"info": entry["info"]}}
        for part in entry["parts"]:
            if part != message.parts.get(part["id"]):
                yield {"type": "message.part.updated", "properties": {"part": part}}
    for child in client.children(session_id):
        if child["id"] not in sessions or child != sessions[child["id"]].info:
            yield {"type": "session.updated", "properties": {"info": child}}
        yield from missed_records(client, sessions, child["id"])


def now() -> int:
    """Return the time in OpenCode's unit, the millisecond."""
    return time.time_ns() // 1_000_000
