"""The model calls of a Codex thread, and their tokens. No line marks where a call begins."""

from recorder.formats.codex.guardian import GUARDIAN, GuardianCalls
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_integer, as_object, as_text
from recorder.normalize.usage import add_usage, set_tier
from tracestore.model.events import Event, Json

_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cached_input_tokens",
    "cache_write_input_tokens",
    "reasoning_output_tokens",
)
Usage = tuple[int, ...]  # in that order


class CodexSteps:
    """The tracker of one thread's model calls. `meta` is its first line, and `tier` the service that it now asks for.

    Every version logs a running total of tokens. Recent ones also log a record of each call, which is surer.
    """

    def __init__(self, conversation: Conversation, meta: Json, guardian: GuardianCalls) -> None:
        self.tier: str | None = None
        self._conversation, self._meta, self._guardian = conversation, meta, guardian
        self._is_open = self._has_items = self._is_total_inherited = False
        self._responses: set[str] = set()
        self._recorded: set[Usage] = set()
        self._total: Usage | None = None

    def begin_rollout(self, *, has_history: bool) -> None:
        """Note that the running total starts anew: from that of the history in other rollouts, if there is any."""
        self._total, self._is_total_inherited = None, has_history
        self.end()

    def join(self) -> None:
        """Note an item that the model made, in the current call or a new one."""
        conversation = self._conversation
        step = conversation.step if self._is_open and conversation.step else self._begin()
        step.end_ts = conversation.now
        self._is_open = self._has_items = True
        self._is_total_inherited = False

    def close(self) -> None:
        """Note that the current call has no more items, though its usage may still come."""
        self._is_open = False

    def end(self) -> None:
        self._conversation.step = None

    def hear_record(self, record: Json) -> None:
        """Take in the record of one call."""
        response_id, usage = as_text(record.get("response_id")), _usage(record.get("usage"))
        self._recorded.add(usage)
        if self._is_new(response_id):
            step = self._count(usage)
            step.event_id, step.model = response_id, as_text(record.get("model")) or step.model
            step.copied = not self._guardian.counts_in_own(self._meta, response_id)

    def hear_guardian(self, event: Json) -> None:
        """Take in the record of a call that the guardian made about this thread."""
        response_id, usage = as_text(event.get("response_id")), _usage(event.get("token_usage"))
        if any(usage) and self._is_new(response_id) and self._guardian.counts_in_parent(response_id):
            step = self._conversation.add("model_call", response_id, status="ok")
            step.agent, step.model = GUARDIAN, as_text(as_object(event.get("guardian")).get("model"))
            add_usage(step, dict(zip(_COUNTS, usage, strict=True)))
            set_tier(step, self.tier)

    def hear_total(self, info: Json) -> None:
        """Count what the running total has grown by. It starts at the parent's, is often repeated, and can be reset."""
        total, before = _usage(info.get("total_token_usage")), self._total
        if not info.get("total_token_usage") or total == before:
            return
        self._total, usage = total, _usage(info.get("last_token_usage"))
        if usage in self._recorded or self._conversation.copying or (self._is_total_inherited and not before):
            return
        if before or not info.get("last_token_usage"):
            grown = tuple(now - then for now, then in zip(total, before or _usage(None), strict=True))
            usage = grown if all(more >= least for more, least in zip(grown, usage, strict=True)) else usage
        if any(usage):
            self._count(usage)

    def _is_new(self, response_id: str | None) -> bool:
        is_new = response_id not in self._responses and not self._conversation.copying
        self._responses.update(filter(None, [response_id]))
        return is_new

    def _count(self, usage: Usage) -> Event:
        """Set the usage of the current model call, or of a new one.

        By version, usage comes before its call's items, after them, or after their outputs.
        """
        step = self._conversation.step
        if step is None or step.input_tokens is not None or step.copied:
            step, self._has_items = self._begin(), False
        add_usage(step, dict(zip(_COUNTS, usage, strict=True)))
        self._is_open = not self._has_items
        return step

    def _begin(self) -> Event:
        step = self._conversation.begin_step()
        set_tier(step, self.tier)
        return step


def _usage(given: object) -> Usage:
    counts = {name: as_integer(as_object(given).get(name) or 0) for name in _COUNTS}
    if bad := [name for name, count in counts.items() if count is None]:
        raise ValueError(f"{bad[0]} is not a number")
    return tuple(count or 0 for count in counts.values())
