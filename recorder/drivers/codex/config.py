"""Codex's configuration, and the changes that lead it to other base URLs. It takes none from the environment."""

import json
import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import tomli_w

from recorder.normalize.jsontext import as_object, as_text, loads, object_in, without
from recorder.proxy.addresses import DUMMY_KEY, OPENAI
from recorder.proxy.player import Player
from tracestore.errors import InputError
from tracestore.model.events import Json
from tracestore.userfiles.textfile import read_text

BUILT_IN = "openai"
_CHATGPT = "https://chatgpt.com/backend-api"
_WAYS_TO_LOG_IN = ("env_key", "experimental_bearer_token", "auth", "aws", "env_http_headers", "http_headers")


def usual_home() -> Path:
    """Return the folder of the user's own Codex."""
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def read_toml(file: Path) -> Json:
    """Return a file's table, which is empty if there is no file."""
    try:
        return tomllib.loads(read_text(file)) if file.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not TOML: {error}.", "Correct it; Codex cannot read it either.") from error


def write_toml(file: Path, table: Json) -> None:
    file.write_text(tomli_w.dumps(table), encoding="utf-8")


def stored_login(home: Path) -> Json:
    """Return the login that Codex keeps in a file, if it does."""
    with suppress(OSError, ValueError):
        return as_object(loads((home / "auth.json").read_bytes()))
    return {}


def fetched_catalogue(player: Player | None) -> Json | None:
    """Return the list of models that a recorded subscription fetched. It holds each one's system prompt and tools."""
    exchanges = player.exchanges if player else []
    listed = (object_in(each.body) for each in exchanges if each.route.endswith("/models") and each.status == 200)
    return next((models for models in listed if models and models.get("models")), None)


def keys_in(config: Json, login: Json) -> Iterator[object]:
    """Yield the keys and tokens that a configuration and a login give."""
    yield from (login.get("OPENAI_API_KEY"), *without(as_object(login.get("tokens")), "account_id").values())
    for provider in map(as_object, as_object(config.get("model_providers")).values()):
        yield from (provider.get("experimental_bearer_token"), os.environ.get(str(provider.get("env_key"))))


def diverted(config: Json, login: Json, url: Callable[[str, str], str], usual: str = OPENAI) -> Json:
    """Return `config` with each provider at the `url` that is given for its name and its own base URL.

    `usual` is where a login with an API key leads. The proxy reads neither WebSockets nor compressed requests.
    """
    by_subscription = f"{config.get('chatgpt_base_url', _CHATGPT).rstrip('/')}/codex"
    is_subscriber = login.get("tokens") and login.get("auth_mode") != "apikey"
    built_in = as_text(config.get("openai_base_url")) or (by_subscription if is_subscriber else usual)
    providers = {
        name: own | {"base_url": url(f"codex/{name}", own.get("base_url", built_in)), "supports_websockets": False}
        for name, own in as_object(config.get("model_providers")).items()
        if "aws" not in as_object(own)
    }
    features = as_object(config.get("features")) | {"enable_request_compression": False, "daemon_auto_start": False}
    changes = {"openai_base_url": url(f"codex/{BUILT_IN}", built_in), "model_providers": providers}
    return config | changes | {"features": features}


def offline(config: Json, home: Path, catalogue: Json | None) -> Json:
    """Return a `diverted` configuration that has dummies for its keys, and can choose no provider but its own.

    `home` gets a dummy API key, since a dummy subscription would be checked with its provider. It also gets the
    `catalogue` of models, if that is to replace the bundled one.
    """
    (home / "auth.json").write_text(json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": DUMMY_KEY}), encoding="utf-8")
    if catalogue:
        (file := home / "models.json").write_text(json.dumps(catalogue), encoding="utf-8")
        config = config | {"model_catalog_json": str(file)}
    providers = {
        name: without(own, *_WAYS_TO_LOG_IN) | {"experimental_bearer_token": DUMMY_KEY}
        for name, own in config["model_providers"].items()
    }
    chosen = {"model_provider": name} if (name := config.get("model_provider")) in providers else {}
    rest = without(config, "model_provider", "oss_provider", "forced_login_method", "forced_chatgpt_workspace_id")
    return rest | chosen | {"model_providers": providers, "cli_auth_credentials_store": "file"}
