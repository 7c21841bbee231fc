"""The recording proxy, which passes an agent's requests on to their providers and keeps what goes by."""

import ipaddress
import logging
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, aclosing
from typing import Self

import httpx

from recorder.cassette.codec import Packer
from recorder.cassette.exchange import HttpRequest, HttpResponse
from recorder.proxy.addresses import ANTHROPIC, OPENAI
from recorder.proxy.server import Proxy, Sink, error_body
from tracestore.errors import InputError
from tracestore.model.events import Json

log = logging.getLogger(__name__)

# Those that concern one connection, or that no longer hold once the body is passed on in other pieces.
_NOT_PASSED = {
    *("host", "connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect"),
    *("proxy-authorization", "proxy-connection", "http2-settings", "content-length", "accept-encoding"),
}
_DECODED = ("gzip", "deflate")
_CONNECT_SECONDS = 30
# While the last exchange is being stored, the next one waits this long for the interpreter at each step, not 5 ms.
_SWITCH_SECONDS = 0.0002


class Tap:
    """A proxy that forwards requests and records each exchange.

    `keep` is given each exchange in its stored form, in a thread of its own, so that no chunk waits for it.
    """

    def __init__(self, keep: Callable[[Json], None]) -> None:
        self._keep = keep
        self._upstreams: dict[str, httpx.URL] = {}
        self._clients: dict[bool, httpx.AsyncClient] = {}
        self._packer = Packer()
        self._kept: list[Future[None]] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_SWITCH_SECONDS)
            self._worker = stack.enter_context(ThreadPoolExecutor(1))
            self._proxy = stack.enter_context(Proxy(self._forward))
            stack.callback(lambda: self._proxy.run(self._close_clients()))
            stack.callback(self._proxy.stop)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def finish(self) -> None:
        """End the exchanges that are still open, and wait until all are kept."""
        self._stack.close()
        self._await_kept()

    def settle(self) -> None:
        """Wait until the exchanges that have ended are kept."""
        self._proxy.settle()
        self._await_kept()

    def _await_kept(self) -> None:
        for kept in self._kept:
            kept.result()

    def route(self, provider: str, upstream: str) -> str:
        """Forward a provider's requests to `upstream`, and return the base URL that the agent is to use instead."""
        try:
            url = httpx.URL(upstream)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError(f"The base URL of {provider} is not a URL.", f"Write it as in {OPENAI}.")
        self._upstreams[provider] = url
        if (is_local := _is_loopback(url.host)) not in self._clients:
            self._clients[is_local] = _client(is_local)
        return self._proxy.url(provider)

    async def _close_clients(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _forward(self, call: HttpRequest, sink: Sink) -> None:
        if not (upstream := self._upstreams.get(call.provider)):
            await sink.refuse(404, "This proxy forwards only to the providers of its run.")
            return
        if upstream == ANTHROPIC:  # its own SDK adds the version, and others expect it in the base URL
            call = call._replace(path=call.path.removeprefix("/v1"))
        answer = HttpResponse()
        try:
            await self._relay(call, upstream, answer, sink)
        finally:
            self._kept.append(self._worker.submit(lambda: self._keep(self._packer.pack(call, str(upstream), answer))))

    async def _relay(self, call: HttpRequest, upstream: httpx.URL, answer: HttpResponse, sink: Sink) -> None:
        began = time.monotonic()

        async def write(chunk: bytes) -> None:
            answer.chunks.append((round((time.monotonic() - began) * 1000), chunk))
            await sink.write(chunk)

        try:
            response = await self._clients[_is_loopback(upstream.host)].send(_request(call, upstream), stream=True)
        except httpx.HTTPError as error:
            answer.status, answer.headers, answer.ending = 502, [("content-type", "application/json")], "unreachable"
            await sink.begin(answer.status, answer.headers)
            await write(error_body(f"{upstream.host} does not answer: {str(error) or type(error).__name__}"))
            await sink.end()
            return
        async with aclosing(response):
            # A provider may compress although it was asked not to. A chunk is then passed on unpacked.
            is_decoded = response.headers.get("content-encoding") in _DECODED
            dropped = _NOT_PASSED | {"content-encoding"} if is_decoded else _NOT_PASSED
            headers = [
                (name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in response.headers.raw
            ]
            answer.status, answer.headers = response.status_code, [pair for pair in headers if pair[0] not in dropped]
            await sink.begin(answer.status, answer.headers)
            if response.has_redirect_location:
                log.warning(
                    "%s redirects the agent, past the proxy. Name the new place as its base URL.", upstream.host
                )
            try:
                async for chunk in response.aiter_bytes() if is_decoded else response.aiter_raw():
                    await write(chunk)
            except httpx.HTTPError:
                answer.ending = "cut"
                return
        answer.ending = "whole"
        await sink.end()


def _request(call: HttpRequest, upstream: httpx.URL) -> httpx.Request:
    """The request to send upstream. Only its path and query come from the agent, which cannot choose the host."""
    base, _, own_query = upstream.raw_path.partition(b"?")
    path, _, query = call.path.encode("latin-1").partition(b"?")
    query = b"&".join(filter(None, [own_query, query]))
    url = upstream.copy_with(raw_path=(base.rstrip(b"/") + path or b"/") + (b"?" + query if query else b""))
    passed = [pair for pair in call.headers if pair[0] not in _NOT_PASSED]
    headers = httpx.Headers([*passed, ("accept-encoding", "identity")], encoding="latin-1")
    return httpx.Request(call.method, url, headers=headers, content=call.body)


def _client(is_local: bool) -> httpx.AsyncClient:
    """A client for local or for remote providers.

    It sets no limit on a reply's time, which is the agent's to say. A local one ignores the environment's proxy, which
    cannot reach loopback.
    """
    limits = httpx.Limits(max_connections=None, keepalive_expiry=30)
    try:
        transport = httpx.AsyncHTTPTransport(limits=limits) if is_local else None
        return httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS), limits=limits, transport=transport
        )
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        remedy = "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        raise InputError(f"Cannot set up connections to the provider: {error}", remedy) from error


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
