"""The diversion of one test's model traffic to its proxy."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache
from typing import Any, NoReturn

import pytest

from tracecli.pytest_plugin.fence import UpstreamFence
from tracecli.pytest_plugin.sdks import BASE_URLS, DUMMY_KEY, Sdks
from tracecli.pytest_plugin.worker import WorkerProcess

_IN_NO_TEST = (
    "A fixture that outlives one test called a model, and that call can be in no test's trace.\n"
    "Give that fixture the scope of a function."
)
_WENT_ROUND = (
    "A client went round the proxy to {}, and was stopped.\n"
    "Build it within the test, and have it take its base URL from OPENAI_BASE_URL or ANTHROPIC_BASE_URL."
)


class NotDivertedError(RuntimeError):
    """A call to a model that was stopped, since it could be neither recorded nor played back."""


class Diversion:
    """A `ClientWatcher` that refuses each request until `begin`, and then sends it to the test's proxy until `close`.

    `refusals` say why calls were stopped, since an agent may swallow the error.
    """

    # For each proxy of this process, the base URL that it stands for. A program may keep one past its test.
    _upstreams: dict[str, str] = {}

    def __init__(self, sdks: Sdks, worker: WorkerProcess, *, is_recording: bool) -> None:
        self.refusals: list[str] = []
        self._worker, self._is_recording = worker, is_recording
        self._variables: Mapping[str, str] = {}
        self._shared: dict[str, str] = {}
        self._clients: list[tuple[str, Any]] = []
        self._route = cache(lambda sdk, upstream: worker.ask("route", provider=sdk, upstream=upstream))
        self._stack = stack = ExitStack()
        stack.callback(self._release_clients)
        self._patch = stack.enter_context(pytest.MonkeyPatch.context())
        self._fence = UpstreamFence(stack, lambda address: self._refuse(_WENT_ROUND.format(address)))
        stack.enter_context(sdks.watched_by(self))

    @property
    def has_proxy(self) -> bool:
        return bool(self._variables)

    def begin(self, variables: Mapping[str, str]) -> None:
        """Set the proxy's `variables`."""
        self._fence.extend()
        for sdk, usual in BASE_URLS.items():
            name = f"{sdk.upper()}_BASE_URL"
            self._upstreams[variables[name]] = os.environ.get(name) or usual
        for name, value in variables.items():
            self._patch.setenv(name, value)
        self._variables = variables

    def share_environment(self) -> None:
        """Tell the worker of any change to the variables, since a test may load secrets that must be redacted."""
        if (environment := dict(os.environ)) != self._shared:
            self._worker.ask("learn", environment=environment)
            self._shared = environment

    def close(self) -> None:
        self._variables = {}
        self._stack.close()

    def note_client(self, sdk: str, client: Any) -> None:
        self._clients.append((sdk, client))

    def build_request(self, sdk: str, client: Any, build: Callable[[], Any]) -> Any:
        if not self.has_proxy:
            self._refuse(_IN_NO_TEST)
        self.share_environment()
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

    def _release_clients(self) -> None:
        """Give the clients that were built meanwhile their own base URLs and keys, since a later test may use them."""
        for sdk, client in self._clients:
            if upstream := self._upstreams.get(str(client.base_url).rstrip("/")):
                # The client behind `openai.chat` has a setter of its own, which fails.
                sys.modules[f"{sdk}._base_client"].BaseClient.base_url.fset(client, upstream)
            for key in ("api_key", "auth_token"):
                if getattr(client, key, None) == DUMMY_KEY:
                    setattr(client, key, os.environ.get(f"{sdk}_{key}".upper(), ""))

    def _refuse(self, reason: str) -> NoReturn:
        self.refusals.append(reason)
        raise NotDivertedError(reason)
