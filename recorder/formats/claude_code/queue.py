"""The messages that a person types while the agent works, which older transcripts hold only as changes to a queue."""

import re
from datetime import datetime
from typing import NamedTuple

from recorder.normalize.content import text_of
from recorder.normalize.jsontext import as_time
from recorder.normalize.user_text import is_injected
from tracestore.model.events import Json

_COMMAND = re.compile(r"/[\w:-]+\s*$")


class Queued(NamedTuple):
    """A message in the queue. `id` is made from the time of its arrival, and `given` is when it left for the model."""

    id: str | None
    text: str
    given: datetime | None = None


class MessageQueue:
    """The person's messages in Claude Code's queue.

    A message leaves it in one of three ways. It opens a turn, and then has a line of its own. The person withdraws it
    (`popAll`, `popOne`). Or the model gets it mid-turn (`remove`), which seldom names the message; the program's
    notifications wait in the same queue, but behind the person's.
    """

    def __init__(self) -> None:
        self._waiting: list[Queued] = []
        self._given: list[Queued] = []
        self._latest: datetime | None = None
        self._arrived: set[Queued] = set()

    def change(self, line: Json) -> None:
        """Take in a `queue-operation` line."""
        operation, text, time = line.get("operation"), text_of(line.get("content")), as_time(line.get("timestamp"))
        if time and self._latest and time < self._latest:  # from a second copy of the transcript
            return
        self._latest = time or self._latest
        if operation == "enqueue" and text.strip() and not is_injected(text):
            arrival = Queued(f"queued/{time.isoformat()}" if time else None, text)
            if arrival not in self._arrived:
                self._arrived.add(arrival)
                self._waiting.append(arrival)
        elif operation == "popOne":
            _take(self._waiting, text)
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "remove":
            message = _take(self._waiting, text)
            # A version that gives a reason also writes a line for each message that the model got.
            if message and "reason" not in line and not _COMMAND.match(message.text):
                self._given.append(message._replace(given=time))

    def logged(self, text: str, *, opens_turn: bool) -> None:
        """Forget a message that has a line of its own.

        A turn that opens with any other shows that the queue was lost, as when the program ended.
        """
        if not (_take(self._given, text) or _take(self._waiting, text)) and opens_turn:
            self._waiting.clear()

    def given_by(self, time: datetime | None) -> list[Queued]:
        """Take the messages that the model had got by `time`. The queue's lines are written ahead of the others."""
        due = [each for each in self._given if not (time and each.given and each.given > time)]
        self._given = [each for each in self._given if each not in due]
        return due


def _take(messages: list[Queued], text: str) -> Queued | None:
    """Remove the message that `text` holds, or the oldest if there is no text."""
    whole = [each for each in messages if each.text.strip() == text.strip() or not text]
    found = whole or [each for each in messages if each.text.strip() in text.split("\n")]
    if found:
        messages.remove(found[0])
    return found[0] if found else None
