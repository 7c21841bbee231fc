"""Wrappers around OpenAI's and Anthropic's clients, for those that the base URL variables come too late for."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import pytest

BASE_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
DUMMY_KEY = "replay"  # as the proxy's variables have it, whose module cannot be imported here


class ClientWatcher(Protocol):
    """What is told of the SDKs' clients."""

    @property
    def has_proxy(self) -> bool:
        """Whether the test has its proxy now."""

    def note_client(self, sdk: str, client: Any) -> None:
        """Take in a client that has just been built."""

    def build_request(self, sdk: str, client: Any, build: Callable[[], Any]) -> Any:
        """Return the request for a client to send. `build` makes the one that it would."""


class Sdks:
    """The wrappers, which are put on each SDK once it is imported. They show its clients to the `watcher`, if any.

    `needs_no_key` says whether the file that is building a client with no key may have one.
    """

    def __init__(self, needs_no_key: Callable[[Path], bool]) -> None:
        self.watcher: ClientWatcher | None = None
        self._needs_no_key, self._patch, self._finding = needs_no_key, pytest.MonkeyPatch(), set[str]()
        sys.meta_path.insert(0, self)
        for name in BASE_URLS.keys() & sys.modules.keys():
            self._wrap(sys.modules[name])

    def close(self) -> None:
        self._patch.undo()
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]

    @contextmanager
    def watched_by(self, watcher: ClientWatcher) -> Iterator[None]:
        earlier, self.watcher = self.watcher, watcher
        yield
        self.watcher = earlier

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None) -> ModuleSpec | None:
        """As a finder of modules: an SDK's usual spec, which now also wraps it."""
        if name not in BASE_URLS or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._finding.remove(name)
        if spec and (loader := spec.loader):
            load = loader.exec_module

            def load_and_wrap(module: ModuleType) -> None:
                load(module)
                self._wrap(module)

            loader.exec_module = load_and_wrap  # type: ignore[method-assign]
        return spec

    def _wrap(self, sdk: ModuleType) -> None:
        name = getattr(sdk, "__name__", "")
        if not (base := getattr(sys.modules.get(f"{name}._base_client"), "BaseClient", None)):
            return  # a project's own module, or a mock
        initialise, build = base.__init__, base._build_request

        @wraps(initialise)
        def __init__(client: Any, *arguments: Any, **options: Any) -> None:  # noqa: N807
            initialise(client, *arguments, **options)
            if self.watcher:
                self.watcher.note_client(name, client)

        @wraps(build)
        def _build_request(client: Any, *arguments: Any, **options: Any) -> Any:
            if self.watcher:
                return self.watcher.build_request(name, client, lambda: build(client, *arguments, **options))
            return build(client, *arguments, **options)

        self._patch.setattr(base, "__init__", __init__)
        self._patch.setattr(base, "_build_request", _build_request)
        for kind in (sdk.OpenAI, sdk.AsyncOpenAI) if name == "openai" else ():
            self._patch.setattr(kind, "__init__", self._keyless(kind.__init__, sdk.OpenAIError))

    def _keyless(self, initialise: Callable[..., None], refusal: type[Exception]) -> Callable[..., None]:
        """A constructor that leaves the key empty where OpenAI's would refuse to do without, as Anthropic's does.

        A dummy in the variable would do as well, but it would unskip the live tests and hide the key in a `.env`.
        """

        @wraps(initialise)
        def __init__(client: Any, *arguments: Any, **options: Any) -> None:  # noqa: N807
            try:
                initialise(client, *arguments, **options)
            except refusal:
                if not self._needs_no_key(Path(sys._getframe(1).f_code.co_filename)):
                    raise
                initialise(client, *arguments, **options | {"api_key": DUMMY_KEY})
                client.api_key = ""

        return __init__
