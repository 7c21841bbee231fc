"""The recorded order of the replies within a session, which a replay keeps.

A subagent in the background reports to its parent when it is done. At full speed the parent would overtake it, and hear
of it in another turn than it did.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from recorder.cassette.exchange import Exchange

_LONGEST_WAIT_SECONDS = 10
_SLACK_SECONDS = 3
_SETTLING_SECONDS = 0.3  # for the agent to take a reply in


@dataclass(eq=False)
class _Slot:
    began: datetime
    ended: datetime
    asked: asyncio.Event = field(default_factory=asyncio.Event)
    played: asyncio.Event = field(default_factory=asyncio.Event)


class ReplyOrder:
    """A gate that holds a reply back until all that came before its end in the recording has happened again."""

    def __init__(self, exchanges: list[Exchange]) -> None:
        self._slots: dict[int, _Slot] = {}
        self._sessions: dict[str | None, list[_Slot]] = defaultdict(list)
        for exchange in exchanges:
            began, ended = exchange.span
            if exchange.session and began and ended:
                self._slots[id(exchange)] = slot = _Slot(began, ended)
                self._sessions[exchange.session].append(slot)

    async def wait_for_turn(self, exchange: Exchange) -> None:
        """Wait for the requests and replies that came while this one was under way, then for the agent to take them in.

        The wait is bounded, since the agent may have changed.
        """
        if not (own := self._slots.get(id(exchange))):
            return
        others = [slot for slot in self._sessions[exchange.session] if slot is not own]
        ended = [slot for slot in others if own.began < slot.ended < own.ended]
        with suppress(TimeoutError):
            async with asyncio.timeout(
                min((own.ended - own.began).total_seconds() + _SLACK_SECONDS, _LONGEST_WAIT_SECONDS)
            ):
                for slot in others:
                    if slot.began < own.ended and own.began < slot.ended:
                        await (slot.played if slot in ended else slot.asked).wait()
        if ended:
            await asyncio.sleep(min((own.ended - max(slot.ended for slot in ended)).total_seconds(), _SETTLING_SECONDS))

    def note_asked(self, exchange: Exchange) -> None:
        if slot := self._slots.get(id(exchange)):
            slot.asked.set()

    def note_played(self, exchange: Exchange) -> None:
        if slot := self._slots.get(id(exchange)):
            slot.played.set()
