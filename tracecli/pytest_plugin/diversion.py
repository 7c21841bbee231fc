"""The diversion of one test's model traffic to its proxy."""

import os
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn
from urllib.parse import urlsplit

import pytest

from tracecli.pytest_plugin.sdks import BASE_URLS, DUMMY_KEY
from tracecli.pytest_plugin.worker import WorkerProcess

_TOO_EARLY = (
    "A fixture that outlives one test called a model, and that call can be in no test's trace.\n"
    "Give that fixture the scope of a function."
)
_WENT_ROUND = (
    "A client went round the proxy to {}:{}, and was stopped.\n"
    "Build it within the test, and have it take its base URL from OPENAI_BASE_URL or ANTHROPIC_BASE_URL."
)


class NotDivertedError(RuntimeError):
    """A call to a model that was stopped, since it could be neither recorded nor played back."""


class Diversion:
    """A `ClientWatcher` that refuses each request until it is `begun`, and then sends it to the test's proxy.

    `refusals` say why calls were stopped, since an agent may swallow the error.
    """

    # For each proxy of this process, the base URL that it stands for. A program may keep one past its test.
    _upstreams: dict[str, str] = {}

    def __init__(self, worker: WorkerProcess, *, is_recording: bool) -> None:
        self.refusals: list[str] = []
        self._worker, self._is_recording = worker, is_recording
        self._patch = pytest.MonkeyPatch()
        self._variables: Mapping[str, str] = {}
        self._clients: list[tuple[str, Any]] = []
        self._route = cache(lambda sdk, upstream: worker.ask("route", provider=sdk, upstream=upstream))

    def begin(self, variables: Mapping[str, str], upstreams: list[str]) -> None:
        """Set the proxy's `variables`, and stop whatever still heads for the `upstreams`."""
        for sdk, usual in BASE_URLS.items():
            name = f"{sdk.upper()}_BASE_URL"
            self._upstreams[variables[name]] = os.environ.get(name) or usual
        for name, value in variables.items():
            self._patch.setenv(name, value)
        self._variables = variables
        self._fence({_address(url) for url in (*upstreams, *BASE_URLS.values())})

    def end(self) -> None:
        """Undo it all, also in the clients that were built meanwhile, which a later test may use."""
        self._patch.undo()
        for sdk, client in self._clients:
            if upstream := self._upstreams.get(str(client.base_url).rstrip("/")):
                client.base_url = upstream
            for key in ("api_key", "auth_token"):
                if getattr(client, key, None) == DUMMY_KEY:
                    setattr(client, key, os.environ.get(f"{sdk}_{key}".upper(), ""))

    def note_client(self, sdk: str, client: Any) -> None:
        self._clients.append((sdk, client))

    def build_request(self, sdk: str, client: Any, build: Callable[[], Any]) -> Any:
        if not self._variables:
            self._refuse(_TOO_EARLY)
        if not (self._is_recording or getattr(client, "api_key", True)):
            self._patch.setattr(client, "api_key", DUMMY_KEY)
        request, base = build(), str(client.base_url).rstrip("/")
        url = str(request.url)
        if not url.startswith(base):
            base = "/".join(url.split("/")[:3])
        if base not in self._variables.values():
            proxy = self._route(sdk, self._upstreams.get(base, base))
            request.url = type(request.url)(proxy + url.removeprefix(base))
            self._patch.setattr(client._client, "_mounts", {}, raising=False)  # or HTTP_PROXY would get it
        # Kept open, a connection would outlive its proxy, and perhaps its event loop.
        request.headers["connection"] = "close"
        return request

    def _fence(self, addresses: set[tuple[str, int]]) -> None:
        resolve, connect = socket.getaddrinfo, socket.socket.connect

        def check(host: object, port: object) -> None:
            if (name := host.decode() if isinstance(host, bytes) else host, port) in addresses:
                self._refuse(_WENT_ROUND.format(name, port))

        def checked_resolve(host: Any, port: Any, *arguments: Any, **options: Any) -> Any:
            check(host, port)
            return resolve(host, port, *arguments, **options)

        def checked_connect(own: socket.socket, address: Any) -> None:
            if isinstance(address, tuple):
                check(*address[:2])
            connect(own, address)

        self._patch.setattr(socket, "getaddrinfo", checked_resolve)
        self._patch.setattr(socket.socket, "connect", checked_connect)

    def _refuse(self, reason: str) -> NoReturn:
        self.refusals.append(reason)
        raise NotDivertedError(reason)


def _address(url: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)
    return "", 0
