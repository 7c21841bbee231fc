"""The variables that lead any program to the proxy, whichever client it uses."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from recorder.drivers.codex.overlay import keep_sessions, overlays_place, write_overlay
from recorder.drivers.endpoints import Endpoints
from recorder.proxy.addresses import ANTHROPIC, DUMMY_KEY, OPENAI, OTHER_CLOUDS, bypassing_proxies, dummy_keys
from tracestore.errors import InputError

NO_REQUEST = "Its client must take its base URL from OPENAI_BASE_URL or ANTHROPIC_BASE_URL, not from its own settings."


class _Provider(NamedTuple):
    """A model provider. `variables` hold its base URL: the SDK's own first, then LiteLLM's and LangChain's."""

    default: str
    variables: tuple[str, ...]
    keys: tuple[str, ...]


_PROVIDERS = {
    "openai": _Provider(OPENAI, ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)),
    "anthropic": _Provider(
        ANTHROPIC,
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
}
# Claude Code's settings would otherwise outrank the variables, and could name a real provider with its key.
_FOR_CLAUDE_CODE = {"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1", **dict.fromkeys(OTHER_CLOUDS, "")}


@contextmanager
def new_own_folder(*, is_replay: bool) -> Iterator[str]:
    """Yield an `own_folder` for a program that a person runs as usual."""
    with tempfile.TemporaryDirectory(prefix="trace-", dir=overlays_place(), ignore_cleanup_errors=True) as folder:
        yield folder
        if not is_replay:
            keep_sessions(Path(folder, "codex"))


def behind_proxy(endpoints: Endpoints, own_folder: Path, folders: list[Path]) -> dict[str, str]:
    """Return the variables to add for a program that runs in one of `folders`. `own_folder` gets what they name."""
    upstreams = {name: "" if endpoints.is_offline else _upstream(each, folders) for name, each in _PROVIDERS.items()}
    urls = {name: endpoints.url(name, upstream) for name, upstream in upstreams.items()}
    variables = {variable: urls[name] for name, provider in _PROVIDERS.items() for variable in provider.variables}
    write_overlay(codex_home := own_folder / "codex", endpoints, upstreams["openai"])
    variables |= bypassing_proxies(os.environ) | {"CODEX_HOME": str(codex_home)}
    return variables | _placeholder_keys() | _FOR_CLAUDE_CODE if endpoints.is_offline else variables


def _placeholder_keys() -> dict[str, str]:
    """Return dummies in place of the user's keys, and for each provider that has none: no SDK starts without."""
    missing = (each.keys[0] for each in _PROVIDERS.values() if not any(map(os.environ.get, each.keys)))
    return dummy_keys(os.environ) | dict.fromkeys(missing, DUMMY_KEY)


def _upstream(provider: _Provider, folders: list[Path]) -> str:
    if url := next(filter(None, map(os.environ.get, provider.variables)), None):
        return url
    # A program's `.env` cannot override the variables that point at the proxy, but its key would still be loaded.
    assignment = re.compile(rf"(?m)^[ \t]*(?:export +)?({'|'.join(provider.variables)}) *= *['\"]?\w")
    for file in (folder / name for folder in folders for name in (".env", ".env.local")):
        if file.is_file() and (found := assignment.search(file.read_text("utf-8-sig", errors="replace"))):
            cause = f"{file} sets {found[1]}, and this shell does not, so its key could be sent to {provider.default}."
            raise InputError(cause, f"Export {found[1]} first.")
    return provider.default
