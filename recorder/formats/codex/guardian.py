"""The model calls of Codex's guardian, which reviews what the agent asks to do."""

import re
from collections.abc import Mapping
from functools import cached_property

from recorder.formats.base import ImportContext
from recorder.formats.codex.rollouts import Rollout, parent_of, subagent_of
from tracestore.model.events import Json

GUARDIAN = "guardian"
_RESPONSE = re.compile(rb'"response_id": ?"([^"]+)"')


class GuardianCalls:
    """The judge of where each of a trace's guardian calls counts.

    A call is logged in the guardian's own rollout, and by recent versions also in that of the thread that it reviews.
    The first is preferred, but either may be missing, or have been imported earlier. `family` is what is read now.
    """

    def __init__(self, trace_id: str, family: Mapping[str, list[Rollout]], context: ImportContext) -> None:
        self._trace_id, self._family, self._context = trace_id, family, context

    def counts_in_parent(self, response_id: str | None) -> bool:
        return response_id not in self._logged and response_id not in self._stored

    def counts_in_own(self, meta: Json, response_id: str | None) -> bool:
        """Whether a call counts in the thread that made it, as any but a guardian's does."""
        return not _is_guardian(meta) or parent_of(meta) in self._family or response_id not in self._stored

    @cached_property
    def _logged(self) -> set[str]:
        files = [each.file for own in self._family.values() for each in own if _is_guardian(each.meta)]
        found = (match for file in files for match in file.matches(_RESPONSE, b'"token_usage_record"'))
        return {match[1].decode(errors="replace") for match in found}

    @cached_property
    def _stored(self) -> set[str]:
        query = """SELECT session_id, event_id FROM events
            WHERE trace_id = ? AND kind = 'model_call' AND event_id NOTNULL AND NOT copied"""
        return {key for thread, key in self._context.query_store(query, self._trace_id) if thread not in self._family}


def _is_guardian(meta: Json) -> bool:
    return subagent_of(meta).get("other") == GUARDIAN
