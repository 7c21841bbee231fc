"""The search for what is new in a model call's input, which repeats as much of the conversation as the program kept."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from recorder.normalize.parts import MessagePart

# `live` came since the last call, `copied` is from calls that are not in the input, and the program made up `injected`.
Origin = Literal["live", "copied", "injected"]

FROM_MODEL = ("agent", "call", "compaction")
_SHORTEST_SUMMARY = 20


class History:
    """The parts of a conversation that its model calls have shown so far.

    Parts are counted rather than aligned, so it does not matter which of them a program drops or moves.
    """

    def __init__(self) -> None:
        self.is_answered = False  # whether the last call ended its turn
        self._seen: Counter[int] = Counter()
        self._context: set[int] = set()  # what the last call was given
        self._reply: MessagePart | None = None  # the end of what it said
        self._lacks_reply = False
        self._is_begun = False
        self._run: str | None = None
        self._agent: str | None = None

    def new_parts(
        self, given: list[MessagePart], run: str | None, agent: str | None
    ) -> Iterator[tuple[MessagePart, Origin]]:
        """The parts of a call's input that are new, each with its origin.

        `run` is the OpenTelemetry trace that the call is in, or None if the call has that to itself.
        """
        is_new_run = not self._is_begun or run != self._run
        parts = [part for part in given if part.kind != "reasoning"]
        if all(part.kind == "system" for part in parts) and (is_new_run or (run is None and self.is_answered)):
            parts.append(MessagePart("user"))  # messages were not captured, but something began this turn
        keys = [part_key(part) for part in parts]
        anchor = max((n for n, part in enumerate(parts) if part.kind in FROM_MODEL), default=-1)
        last_said = self._reply and part_key(self._reply)
        follows_reply = agent == self._agent if anchor < 0 else keys[anchor] == last_said
        is_new_turn = is_new_run or (self.is_answered and follows_reply)
        is_rewritten = not self._context.issubset(keys)
        counts: Counter[int] = Counter()
        for number, (part, key) in enumerate(zip(parts, keys, strict=True)):
            counts[key] += 1
            is_unseen = counts[key] > self._seen[key]
            is_prompt = is_new_turn and part.kind == "user" and number == len(parts) - 1
            self._seen[key] += is_unseen or is_prompt
            if is_prompt:
                yield part, "injected" if not is_new_run and is_rewritten and self._quotes_reply(part) else "live"
            elif number > anchor and part.kind == "result":
                yield part, "live"
            elif is_unseen and part.kind == "user" and is_rewritten:
                yield part, "injected"
            elif is_unseen and part.kind == "system":
                yield part, "copied" if anchor >= 0 and not self._is_begun else "live"
            elif is_unseen:
                # A reply that its own span did not hold shows in the next call's history.
                self._lacks_reply &= part.kind in FROM_MODEL
                yield part, "live" if number > anchor or self._lacks_reply else "copied"
        self._context = {key for part, key in zip(parts, keys, strict=True) if part.kind != "system"}
        self._is_begun, self._run, self._agent = True, run, agent

    def replied(self, reply: list[MessagePart], *, failed: bool) -> None:
        said = [part for part in reply if part.kind in FROM_MODEL]
        self._seen.update(map(part_key, said))
        self._context.update(map(part_key, said))
        self._reply = said[-1] if said else None
        self._lacks_reply = not said and not failed
        ran = {part.call_id for part in reply if part.kind == "result"}  # by the provider
        self.is_answered = not failed and all(part.kind != "call" or part.call_id in ran for part in said)

    def _quotes_reply(self, part: MessagePart) -> bool:
        """Whether `part` quotes the last reply, so that a summary which the model wrote is not taken for a prompt."""
        reply = (self._reply and self._reply.text) or ""
        return len(reply) >= _SHORTEST_SUMMARY and reply.strip() in (part.text or "")


def part_key(part: MessagePart) -> int:
    if part.kind in ("call", "result") or part.call_id:
        return hash((part.kind, part.call_id or part.name))
    return hash((part.kind, (part.text or "").strip()))
