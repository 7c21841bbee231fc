"""The calls to a model in recorded traffic, each with its whole conversation and its final reply."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from recorder.cassette.exchange import Exchange
from recorder.cassette.replies import ModelReply, reply_of
from recorder.normalize.content import objects
from recorder.normalize.held_history import HeldHistory
from recorder.proxy.request import ModelRequest

_CONVERSATION = re.compile(r"POST .*/conversations(?:/([^/]+)/items)?$")


@dataclass(eq=False)
class ModelCall:
    """One call to a model. `asked` has the history that the provider held, too."""

    asked: ModelRequest
    reply: ModelReply
    began: datetime | None
    ended: datetime | None


def bears_on_calls(exchange: Exchange) -> bool:
    """Whether an exchange is a call to a model, fetches the reply to one, or fills a conversation."""
    return bool(exchange.protocol or exchange.polled or _fills_conversation(exchange))


def model_calls(exchanges: Iterable[Exchange]) -> list[ModelCall]:
    calls: list[ModelCall] = []
    held, pending = HeldHistory(), dict[str | None, ModelCall | None]()
    for exchange in filter(bears_on_calls, exchanges):
        if found := _fills_conversation(exchange):
            held.add_items(found[1] or str(reply_of(exchange).id), objects(exchange.fields.get("items")))
            continue
        reply = reply_of(exchange)
        # A poll that fails tells nothing, and one of a response that has ended tells nothing new.
        is_awaited = pending.get(exchange.polled, reply.is_background) and reply.id == exchange.polled
        if exchange.polled and not is_awaited:
            continue
        if call := pending.get(exchange.polled) if exchange.polled else None:
            call.reply, call.ended = reply, exchange.span[1]
        else:
            whole = replace(exchange, request=held.whole(exchange.fields, reply.instructions))
            calls.append(call := ModelCall(ModelRequest(whole), reply, *exchange.span))
        pending[reply.id] = None if reply.has_ended else call
        if not reply.error:
            held.remember(call.asked.exchange.fields, reply.id, reply.output)
    return calls


def _fills_conversation(exchange: Exchange) -> re.Match[str] | None:
    """A match with the conversation's id, or with none if the exchange makes it."""
    return _CONVERSATION.match(f"{exchange.method} {exchange.route}")
