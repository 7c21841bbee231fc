"""A stand-in for the user's `CODEX_HOME`, for a program behind the proxy that is Codex or may start it."""

import os
from collections.abc import Callable
from pathlib import Path

from recorder.drivers.codex.config import (
    diverted,
    fetched_catalogue,
    read_toml,
    stored_login,
    usual_home,
    with_catalogue,
    without_logins,
    write_dummy_login,
    write_toml,
)
from recorder.drivers.endpoints import Endpoints
from recorder.normalize.jsontext import as_object
from tracestore.errors import InputError

# What makes it the user's Codex. Its daemon, which has the real base URLs, stays out.
_LINKED = ("AGENTS.md", "AGENTS.override.md", "skills", "agents", "rules", "prompts", "plugins", "hooks.json")
_WITH_A_MODEL = ("auth.json", ".env", "sessions", "history.jsonl")


def overlays_place() -> Path | None:
    """Return a folder for overlays, if Codex is used here. In a temporary one it would lack its helper programs."""
    return usual if os.access(usual := usual_home(), os.W_OK) else None


def write_overlay(folder: Path, endpoints: Endpoints, usual_url: str) -> None:
    """Make `folder` a Codex home whose providers all lead to `endpoints`. An API key would lead to `usual_url`."""
    usual, url = usual_home(), endpoints.url
    login = stored_login(usual)
    folder.mkdir()
    keeps_history = not endpoints.is_offline and os.access(usual, os.W_OK)
    if keeps_history:
        (usual / "sessions").mkdir(exist_ok=True)
    for name in _LINKED if endpoints.is_offline else (*_LINKED, *_WITH_A_MODEL):
        if (usual / name).exists():
            (folder / name).symlink_to(usual / name)
    if endpoints.is_offline:
        write_dummy_login(folder)
    try:
        base = read_toml(usual / "config.toml")
        # A profile is laid over the base, and may name other URLs for the same providers.
        for file in [usual / "config.toml", *usual.glob("*.config.toml")]:
            own = read_toml(file)
            providers = as_object(base.get("model_providers")) | as_object(own.get("model_providers"))
            config = diverted(base | own | {"model_providers": providers}, login, _named(file, url), usual_url)
            config = {"sqlite_home": str(usual)} | config if keeps_history else config
            config = with_catalogue(config, folder, fetched_catalogue(endpoints.playback))
            write_toml(folder / file.name, without_logins(config) if endpoints.is_offline else config)
    except InputError as error:  # most programs are not Codex, so only Codex is to stop at it
        (folder / "config.toml").write_text(" ".join(error.cause.split()), encoding="utf-8")


def _named(file: Path, url: Callable[[str, str], str]) -> Callable[[str, str], str]:
    return lambda provider, upstream: url(provider + file.name.removesuffix("config.toml").rstrip("."), upstream)
