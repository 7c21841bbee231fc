"""A model on loopback that plays a script, in whichever of the three model APIs it is asked."""

import asyncio
import threading
from collections import deque
from itertools import count
from typing import Self

from recorder.cassette.exchange import Exchange, HttpRequest
from recorder.normalize.held_history import input_of
from recorder.normalize.messages import parts_of
from recorder.normalize.user_text import is_injected, split_injected
from recorder.proxy.request import ModelRequest
from recorder.proxy.server import Proxy, Sink, error_body
from recorder.scripted.dialect import Dialect
from recorder.scripted.wire import Utterance, body_of
from tracestore.cases.script import PROVIDER, Script, ScriptedFailure, ScriptedReply
from tracestore.errors import InputError
from tracestore.model.events import Json

_CHARACTERS_PER_TOKEN = 4
# Each tells a subagent's requests from its parent's.
_SPEAKER_HEADERS = ("x-opencode-session-id", "x-claude-code-agent-id", "thread-id")


class ScriptRanOutError(InputError):
    """A call to the model for which the script has no reply left."""


class ScriptedModel:
    """A script's replies, served at `url` once it is entered. `ran_out` tells of a call that it could not answer."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.dialect = Dialect()
        self.ran_out: str | None = None
        self._lock = threading.Lock()
        self._reply_numbers, self._call_numbers = count(1), count(1)
        self._turn = 0
        self._top_level: deque[ScriptedReply] = deque()
        self._briefed: list[tuple[str, deque[ScriptedReply]]] = []
        self._speakers: dict[tuple[str, str], deque[ScriptedReply]] = {}

    def __enter__(self) -> Self:
        self._server = Proxy(self._answer).__enter__()
        self.url = self._server.url(PROVIDER)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.__exit__()

    def begin_turn(self, number: int) -> None:
        """Move on to this turn. Replies that the last one left, as after a refused permission, are dropped."""
        with self._lock:
            self._turn, self._top_level = number, self._queue(self.script.turns[number - 1].replies)
            self._briefed, self._speakers = [], {}

    def reply_to(self, request: Json, speaker: str) -> ScriptedReply:
        """Return the next reply for the session or subagent that `speaker` names."""
        with self._lock:
            replies = self._replies_for(speaker, _last_prompt(request))
            if not replies:
                whose = "" if replies is self._top_level else "a subagent in "
                self.ran_out = f"The script has no reply left for {whose}turn {self._turn}."
                return ScriptedReply(error=ScriptedFailure(status=400, message=self.ran_out))
            reply = replies.popleft()
            tasks = (call for call in reply.all_calls if call.tool == "task")
            self._briefed += [(str(call.args.get("prompt")).strip(), self._queue(call.child)) for call in tasks]
        return reply

    def _queue(self, replies: list[ScriptedReply]) -> deque[ScriptedReply]:
        return deque(step for reply in replies for step in self.dialect.steps(reply))

    def _replies_for(self, speaker: str, prompt: str) -> deque[ScriptedReply]:
        """Return a speaker's replies. A subagent is known by its brief, since parallel ones call in any order."""
        if (speaker, prompt) not in self._speakers:
            number = next((n for n, (brief, _) in enumerate(self._briefed) if brief == prompt), None)
            self._speakers[speaker, prompt] = self._top_level if number is None else self._briefed.pop(number)[1]
        return self._speakers[speaker, prompt]

    async def _answer(self, call: HttpRequest, sink: Sink) -> None:
        asked = ModelRequest(exchange := Exchange.of(call))
        if not exchange.protocol:
            await sink.refuse(404, "A script answers only calls to a model.")
            return
        speaker = next(filter(None, map(dict(call.headers).get, _SPEAKER_HEADERS)), "")
        is_aside = self.dialect.is_side_call(asked)
        reply = ScriptedReply(text="Scripted session") if is_aside else self.reply_to(exchange.fields, speaker)
        await asyncio.sleep(reply.delay_ms / 1000)
        if reply.error:
            await sink.begin(reply.error.status, [("content-type", "application/json"), ("retry-after-ms", "100")])
            await sink.write(error_body(reply.error.message))
        else:
            streamed = bool(exchange.fields.get("stream"))
            body = body_of(self._utterance(reply, asked, len(call.body)), exchange.protocol, streamed=streamed)
            kind = "text/event-stream" if streamed else "application/json"
            await sink.begin(200, [("content-type", kind), ("request-id", PROVIDER)])
            await sink.write(body)
        await sink.end()

    def _utterance(self, reply: ScriptedReply, asked: ModelRequest, request_size: int) -> Utterance:
        """Return a reply in the agent's terms. Token counts are estimates from the length of the text."""
        native = (each for call in reply.all_calls for each in self.dialect.calls(call, asked))
        calls = {f"call_{next(self._call_numbers)}": call for call in native}
        tokens = (
            size // _CHARACTERS_PER_TOKEN for size in (request_size, len(str([reply.reasoning, reply.text, calls])))
        )
        return Utterance(next(self._reply_numbers), self.script.model_name, reply.reasoning, reply.text, calls, *tokens)


def _last_prompt(request: Json) -> str:
    texts = (split_injected(part.text or "")[-1] for part in parts_of(input_of(request), "user") if part.kind == "user")
    return next((text.strip() for text in reversed([*texts]) if text.strip() and not is_injected(text)), "")
