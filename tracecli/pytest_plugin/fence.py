"""The fence that keeps a test's process from the models' servers, which only the proxy may reach."""

import http.client
import os
import re
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from tracecli.pytest_plugin.sdks import BASE_URLS

_BASE_URL_VARIABLE = re.compile(r"(?:OPENAI|ANTHROPIC)_(?:BASE_URL|API_BASE|API_URL)")

Address = tuple[str | None, int]


class UpstreamFence:
    """A check on what heads for OpenAI, Anthropic or what the variables name, until `stack` closes.

    Requests are checked as well as connections, since a client may have connected earlier, or through a proxy.
    """

    def __init__(self, stack: ExitStack, on_breach: Callable[[str], None]) -> None:
        self._stack, self._on_breach = stack, on_breach
        self._addresses = set(map(_address, BASE_URLS.values()))
        stack.callback(self._addresses.clear)
        self.extend()
        self._check(socket, "getaddrinfo", lambda host, port=None, *_, **__: (host, port))
        self._check(socket.socket, "connect", lambda _, address: address[:2])
        self._check(http.client.HTTPConnection, "putrequest", _target_of)
        for httpx in filter(None, map(sys.modules.get, ("httpx", "httpx2"))):
            for client in (httpx.Client, httpx.AsyncClient):
                self._check(client, "send", lambda _, request, **__: _address(str(request.url)))

    def extend(self) -> None:
        """Take in the base URLs that the variables name now."""
        self._addresses.update(_address(url) for name, url in os.environ.items() if _BASE_URL_VARIABLE.fullmatch(name))

    def _check(self, owner: object, name: str, address_of: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def checked(*arguments: Any, **options: Any) -> Any:
            address = address_of(*arguments, **options)
            for host, port in self._addresses:
                if host and address in ((host, port), (host.encode(), port)):
                    self._on_breach(f"{host}:{port}")
            return original(*arguments, **options)

        def restore() -> None:
            if getattr(owner, name) is checked:  # another plugin may have undone a patch of its own beneath this one
                setattr(owner, name, original)

        setattr(owner, name, checked)
        self._stack.callback(restore)


def _target_of(connection: Any, *_: object, **__: object) -> Address:
    return connection._tunnel_host or connection.host, connection._tunnel_port or connection.port


def _address(url: str) -> Address:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.hostname, parts.port or (80 if parts.scheme == "http" else 443)
    return None, 0
