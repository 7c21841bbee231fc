"""The history that the rollout of a fork or a subagent copies from another thread, before its own begins."""

import re
from datetime import timedelta

from recorder.formats.codex.rollouts import start_of, subagent_of
from recorder.normalize.jsontext import as_integer, as_object, as_time
from tracestore.model.events import Json

_COPYING_TIME = timedelta(seconds=1)
_CLOCKED_ID = re.compile(r"[\da-f]{8}-[\da-f]{4}-7")  # a UUID that begins with the time when it was made


class CopiedHistory:
    """The tracker of whether a rollout's lines are still copied ones. `meta` is its first line.

    A turn that is older than the thread is copied, and one that is younger is not. That outranks the ordinal at which
    a subagent's own history is said to begin, which `codex migrate-rollouts` sets to the end of the file. Where neither
    tells, the copy is what was written at once.
    """

    def __init__(self, meta: Json) -> None:
        self._id, self._began = str(meta["id"]), as_time(meta.get("timestamp"))
        self._own_from = as_integer(meta.get("subagent_history_start_ordinal"))
        self._is_open = bool(meta.get("forked_from_id") and (self._own_from or (self._began and not start_of(meta))))
        self._may_open = "thread_spawn" in subagent_of(meta)  # not every version calls it a fork
        self._has_clock = False

    def holds(self, line: Json) -> bool:
        """Whether `line`, the rollout's next, is copied."""
        payload = as_object(line.get("payload"))
        if line.get("type") == "session_meta":
            self._is_open |= str(payload.get("id")) != self._id
        elif self._is_open or self._may_open:
            self._follow(line, str(payload.get("turn_id")))
        return self._is_open

    def _follow(self, line: Json, turn_id: str) -> None:
        ordinal = as_integer(line.get("ordinal")) if self._own_from is not None else None
        if ordinal is not None and ordinal >= (self._own_from or 0):
            self._is_open = self._may_open = False
        elif _CLOCKED_ID.match(turn_id) and _CLOCKED_ID.match(self._id):
            self._is_open, self._may_open, self._has_clock = turn_id < self._id, False, True
        elif ordinal is None and not self._has_clock and self._began and (now := as_time(line.get("timestamp"))):
            self._is_open &= now < self._began + _COPYING_TIME
