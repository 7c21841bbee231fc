"""An OpenAI-compatible model on loopback, which plays a script."""

import json
import secrets
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self

from tracestore.cases.script import Script, ScriptedFailure, ScriptedReply
from tracestore.errors import InputError
from tracestore.model.events import Json

PROVIDER = "scripted"
SIDE_MODEL = "side-calls"  # titles and summaries, which take nothing from the script
_CHARACTERS_PER_TOKEN = 4


class ScriptRanOutError(InputError):
    """A call to the model for which the script has no reply left."""


class ScriptedModel:
    """A script's replies, served at `url` once it is entered. `ran_out` tells of a call that it could not answer."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.ran_out: str | None = None
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._call_numbers = count(1)
        self._turn = 0
        self._top_level: deque[ScriptedReply] = deque()
        self._briefed: list[tuple[str, deque[ScriptedReply]]] = []
        self._children: dict[tuple[str, str], deque[ScriptedReply]] = {}

    def __enter__(self) -> Self:
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}{self._server.prefix}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def begin_turn(self, number: int) -> None:
        """Move on to this turn. Replies that the last one left, as after a refused permission, are dropped."""
        with self._lock:
            self._turn, self._top_level = number, deque(self.script.turns[number - 1].replies)
            self._briefed, self._children = [], {}

    def reply_to(self, request: Json, session_id: str) -> ScriptedReply:
        """Return the next reply for this session, after its delay."""
        if request.get("model") == SIDE_MODEL:
            return ScriptedReply(text="Scripted session")
        with self._lock:
            replies = self._replies_for(session_id, _last_prompt(request))
            if not replies:
                whose = "" if replies is self._top_level else "a subagent in "
                self.ran_out = f"The script has no reply left for {whose}turn {self._turn}."
                return ScriptedReply(error=ScriptedFailure(status=400, message=self.ran_out))
            reply = replies.popleft()
            tasks = (call for call in reply.all_calls if call.tool == "task")
            self._briefed += [(str(call.args.get("prompt")).strip(), deque(call.child)) for call in tasks]
        self._closing.wait(reply.delay_ms / 1000)
        return reply

    def chunks(self, reply: ScriptedReply, request_size: int) -> Iterator[Json]:
        """Yield a reply as the chunks of a stream. Token counts are estimates from the length of the text."""
        deltas: list[Json] = [{"role": "assistant", "content": ""}]
        if reply.reasoning:
            deltas.append({"reasoning_content": reply.reasoning})
        if reply.text:
            deltas.append({"content": reply.text})
        for index, call in enumerate(reply.all_calls):
            function = {"name": call.tool, "arguments": json.dumps(call.args)}
            call_id = f"call_{next(self._call_numbers)}"
            deltas.append({"tool_calls": [{"index": index, "id": call_id, "type": "function", "function": function}]})
        yield from ({"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
        usage = {
            "prompt_tokens": request_size // _CHARACTERS_PER_TOKEN,
            "completion_tokens": len(json.dumps(deltas)) // _CHARACTERS_PER_TOKEN,
        }
        finish = "tool_calls" if reply.all_calls else "stop"
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}

    def _replies_for(self, session_id: str, prompt: str) -> deque[ScriptedReply]:
        """Return a session's replies. A subagent is known by its brief, since parallel ones call in any order."""
        if (session_id, prompt) not in self._children:
            number = next((n for n, (brief, _) in enumerate(self._briefed) if brief == prompt), None)
            if number is None:
                return self._top_level
            self._children[session_id, prompt] = self._briefed.pop(number)[1]
        return self._children[session_id, prompt]


def _last_prompt(request: Json) -> str:
    content = next((m["content"] for m in reversed(request["messages"]) if m["role"] == "user"), "")
    return str(content if isinstance(content, str) else content[0].get("text")).strip()


class _Server(ThreadingHTTPServer):
    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.prefix = f"/{secrets.token_hex(8)}/v1"  # so that no other program on the machine takes replies


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        if self.path != f"{self.server.prefix}/chat/completions":
            self.send_error(404)
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.model.reply_to(json.loads(body), self.headers.get("x-opencode-session-id", ""))
        if reply.error:
            self._send(reply.error.status, "application/json", json.dumps({"error": {"message": reply.error.message}}))
        else:
            frames = [*map(json.dumps, self.server.model.chunks(reply, len(body))), "[DONE]"]
            self._send(200, "text/event-stream", "".join(f"data: {frame}\n\n" for frame in frames))

    def _send(self, status: int, content_type: str, body: str) -> None:
        with suppress(ConnectionError):  # the agent was aborted while it waited
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After-Ms", "100")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        """Nothing: standard error shows the run's progress."""
