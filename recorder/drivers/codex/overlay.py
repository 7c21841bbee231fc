"""A stand-in for the user's `CODEX_HOME`, for a program behind the proxy that is Codex or may start it."""

import os
import shutil
from pathlib import Path

from recorder.drivers.codex.config import (
    diverted,
    fetched_catalogue,
    offline,
    read_toml,
    stored_login,
    usual_home,
    write_toml,
)
from recorder.drivers.endpoints import Endpoints
from recorder.normalize.jsontext import as_object
from tracestore.errors import InputError
from tracestore.model.events import Json

# What makes it the user's Codex. Its daemon has the real base URLs, and its databases would keep the overlay's paths.
_LINKED = ("AGENTS.md", "AGENTS.override.md", "skills", "agents", "rules", "prompts", "plugins", "hooks.json")
_LOGIN = ("auth.json", ".env")


def overlays_place() -> Path | None:
    """Return a folder for overlays, if Codex is used here. In a temporary one it would lack its helper programs."""
    return usual if os.access(usual := usual_home(), os.W_OK) else None


def write_overlay(folder: Path, endpoints: Endpoints, usual_url: str) -> None:
    """Make `folder` a Codex home whose providers all lead to `endpoints`. An API key would lead to `usual_url`."""
    usual = usual_home()
    folder.mkdir()
    for name in _LINKED if endpoints.is_offline else (*_LINKED, *_LOGIN):
        if (usual / name).exists():
            (folder / name).symlink_to(usual / name)
    catalogue = fetched_catalogue(endpoints.player)
    try:
        base = read_toml(usual / "config.toml")
        for file in [usual / "config.toml", *usual.glob("*.config.toml")]:
            config = _diverted_profile(base, file, endpoints, usual_url)
            write_toml(folder / file.name, offline(config, folder, catalogue) if endpoints.is_offline else config)
    except InputError as error:  # most programs are not Codex, so only Codex is to stop at it
        (folder / "config.toml").write_text(" ".join(error.cause.split()), encoding="utf-8")


def keep_sessions(folder: Path) -> None:
    """Add the sessions of the overlay in `folder` to the user's history."""
    if (folder / "sessions").is_dir() and overlays_place():
        shutil.copytree(folder / "sessions", usual_home() / "sessions", dirs_exist_ok=True)


def _diverted_profile(base: Json, file: Path, endpoints: Endpoints, usual_url: str) -> Json:
    """Return the configuration in `file` over the `base`. A profile may name other URLs for the same providers."""
    own, profile = read_toml(file), file.name.removesuffix("config.toml")
    providers = as_object(base.get("model_providers")) | as_object(own.get("model_providers"))
    config, login = base | own | {"model_providers": providers}, stored_login(file.parent)
    return diverted(config, login, lambda provider, upstream: endpoints.url(profile + provider, upstream), usual_url)
