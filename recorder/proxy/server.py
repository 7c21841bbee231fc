"""The loopback server that an agent takes for its model's provider."""

import asyncio
import logging
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import unquote

from recorder.cassette.exchange import HttpRequest
from recorder.process.loopback import quiet_server
from tracestore.model.arrow import compact_json

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

log = logging.getLogger(__name__)

_SETTLING_SECONDS = 2


class Sink:
    """The channel for a response to the agent. One that is begun and not ended reaches it as a broken connection."""

    def __init__(self, send: Callable[[Message], Awaitable[None]]) -> None:
        self._send = send

    async def begin(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        encoded = [(name.encode("latin-1"), value.encode("latin-1", "replace")) for name, value in headers]
        await self._send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, chunk: bytes) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def end(self) -> None:
        await self._send({"type": "http.response.body"})

    async def refuse(self, status: int, message: str) -> None:
        await self.begin(status, [("content-type", "application/json"), ("x-should-retry", "false")])
        await self.write(error_body(message))
        await self.end()


Handler = Callable[[HttpRequest, Sink], Awaitable[None]]


def error_body(message: str) -> bytes:
    """The body of an error response, in a shape that OpenAI's clients and Anthropic's both read."""
    return compact_json({"type": "error", "error": {"type": "tracestore_error", "message": message}}).encode()


class Proxy:
    """A loopback server that passes each request to `handler`.

    It serves only those who know its URL, which holds a secret. A handler is cancelled if its agent hangs up.
    """

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._secret = secrets.token_hex(16)
        self._closing = asyncio.Event()
        self._handling: set[asyncio.Future[Any]] = set()

    def __enter__(self) -> Self:
        # Only with the protocol named does asyncio switch off Nagle's algorithm, which holds chunks back for 40 ms.
        listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        listener.bind(("127.0.0.1", 0))
        listener.listen(1024)
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/{self._secret}"
        self._server = quiet_server(
            self._serve,
            date_header=False,
            timeout_keep_alive=3600,  # else a request can cross with the closing of its connection
            timeout_graceful_shutdown=2,
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._serving = asyncio.run_coroutine_threadsafe(self._server.serve([listener]), self._loop)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.run(self._loop.shutdown_asyncgens())
        self.run(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def url(self, provider: str) -> str:
        return f"{self.address}/{provider.encode().hex()}"

    def stop(self) -> None:
        """Cancel the handlers that still run, and wait for them."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._server.should_exit = True
        self._serving.result()

    def settle(self) -> None:
        """Wait a moment for the handlers whose agent has had its answer, or has hung up."""

        async def wait() -> None:
            if self._handling:
                await asyncio.wait(self._handling, timeout=_SETTLING_SECONDS)

        self.run(wait())

    def run(self, work: Any) -> None:
        """Run a coroutine in the handlers' event loop, and wait for it."""
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _serve(self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]) -> None:
        began, sink = datetime.now(UTC), Sink(send)
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"]]
        if not (target := self._target(scope["raw_path"], scope["query_string"])):
            await sink.refuse(404, "This proxy serves only the run that started it.")
        elif dict(headers).get("upgrade", "").lower() == "websocket":
            await sink.refuse(426, "This proxy records HTTP, and no WebSocket.")  # on which clients fall back
        elif (body := await _body(receive)) is not None:
            call = HttpRequest(target[0], scope["method"], target[1], headers, body, began)
            await self._handle(call, sink, receive)

    async def _handle(self, call: HttpRequest, sink: Sink, receive: Receive) -> None:
        work = (self._handler(call, sink), receive(), self._closing.wait())
        tasks: list[asyncio.Future[Any]] = [asyncio.ensure_future(each) for each in work]
        self._handling.add(tasks[0])
        tasks[0].add_done_callback(self._handling.discard)
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        handled, *_ = await asyncio.gather(*tasks, return_exceptions=True)
        if isinstance(handled, Exception):
            log.warning("The proxy failed on %s %s: %r.", call.method, call.path.partition("?")[0], handled)

    def _target(self, raw_path: bytes, query: bytes) -> tuple[str, str] | None:
        """The provider and the path below its base URL, which no `..` may leave."""
        try:
            start, secret, provider, *steps = raw_path.decode("ascii").split("/")
            name = bytes.fromhex(provider).decode()
        except ValueError:
            return None
        path = "".join(f"/{step}" for step in steps)
        if start or not secrets.compare_digest(secret, self._secret) or ".." in unquote(path):
            return None
        return name, path + (f"?{query.decode('latin-1')}" if query else "")


async def _body(receive: Receive) -> bytes | None:
    """A request's body, or None if the agent hangs up before it has sent all."""
    pieces = []
    while (message := await receive())["type"] == "http.request":
        pieces.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(pieces)
    return None
