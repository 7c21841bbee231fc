"""The `CODEX_HOME` of one attempt. It has the user's login and choice of model, and nothing else of theirs.

So a case means the same on each machine, and Codex writes to none of the user's files but to renew that login.
"""

import os
from pathlib import Path

from recorder.drivers.base import StartContext
from recorder.drivers.codex.config import (
    BUILT_IN,
    diverted,
    fetched_catalogue,
    keys_in,
    offline,
    read_toml,
    stored_login,
    usual_home,
    write_toml,
)
from recorder.drivers.ending import ModelRefusedError
from recorder.normalize.jsontext import as_object, as_text, only, without
from tracestore.cases.script import PROVIDER, is_scripted
from tracestore.model.events import Json

_PLAIN_SCRIPT = f"{PROVIDER}/model"
_OF_THE_LOGIN = (
    *("model_provider", "model_providers", "oss_provider", "openai_base_url", "chatgpt_base_url"),
    *("forced_login_method", "forced_chatgpt_workspace_id"),
)
_OF_THE_MODEL = (
    *("model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "model_context_window"),
    *("model_auto_compact_token_limit", "service_tier"),
)
# These fetch or install things, or depend on the user's account.
_SWITCHED_OFF = ("apps", "plugins", "remote_plugin", "image_generation", "daemon_auto_start", "daemon_updates")
# Codex gives a model that it does not know no `apply_patch`.
_SCRIPTED_MODEL = {
    **dict.fromkeys(("slug", "display_name"), _PLAIN_SCRIPT),
    "base_instructions": "A script gives the replies.",
    "supported_reasoning_levels": [],
    "shell_type": "unified_exec",
    "visibility": "list",
    "supported_in_api": True,
    "priority": 0,
    "support_verbosity": False,
    "apply_patch_tool_type": "freeform",
    "truncation_policy": {"mode": "tokens", "limit": 10_000},
    "experimental_supported_tools": [],
    "multi_agent_version": "v2",
}


class CodexHome:
    """The folder, once it is written. `recorded` has the `choices` of the recording that is replayed.

    `choices` are the user's settings that say which model is used, and how.
    """

    def __init__(self, context: StartContext, model: str | None, recorded: Json) -> None:
        self.path = context.own_folder / ".codex"
        self.environment = without(context.environment, "CODEX_SQLITE_HOME") | {"CODEX_HOME": str(self.path)}
        self.path.mkdir()
        endpoints = context.endpoints
        if endpoints.is_offline:
            config = self.choices = as_object(recorded.get("choices")) if endpoints.replay else _provider(PROVIDER)
            catalogue = {"models": [_SCRIPTED_MODEL]} if model == _PLAIN_SCRIPT else fetched_catalogue(endpoints.player)
            config = offline(diverted(config, {}, endpoints.url), self.path, catalogue)
        else:
            config = self._borrow_login(context)
        config["features"] = dict.fromkeys(_SWITCHED_OFF, False) | as_object(config.get("features"))
        if is_scripted(model):  # a tool for each of a script's
            config["features"] |= {"multi_agent_v2": True, "default_mode_request_user_input": True}
            config["tools"] = {"update_plan": {"enabled": True}}
        # Codex finds these by the user's home folder, whatever its own.
        personal = Path("~/.agents/skills").expanduser().glob("*/SKILL.md")
        config["skills"] = {"config": [{"path": str(file), "enabled": False} for file in personal]}
        config["sandbox_mode"] = "workspace-write"
        # Else a commit is a race: Codex retries outside its sandbox only what failed there in the first instant.
        config["sandbox_workspace_write"] = {"writable_roots": [str(context.directory / ".git")]}
        config["projects"] = {str(context.directory): {"trust_level": "trusted"}}
        config |= {"check_for_update_on_startup": False, "analytics": {"enabled": False}}
        write_toml(self.path / "config.toml", config)

    def _borrow_login(self, context: StartContext) -> Json:
        """Return the user's configuration, as far as it is about the login and the model."""
        usual = usual_home()
        own, login = read_toml(usual / "config.toml"), stored_login(usual)
        config = only(own, *_OF_THE_LOGIN, *_OF_THE_MODEL)
        if catalogue := as_text(own.get("model_catalog_json")):
            config["model_catalog_json"] = str(usual / os.path.expanduser(catalogue))
        context.learn_keys(keys_in(config, login))
        # Links, since a copy of a login would go stale once it is renewed.
        for file in filter(Path.is_file, (usual / "auth.json", usual / ".env")):
            (self.path / file.name).symlink_to(file)
        provider = config.get("model_provider", BUILT_IN)
        self.choices = only(own, *_OF_THE_MODEL)
        if context.endpoints.is_direct:
            return config
        config = diverted(config, login, context.endpoints.url)
        if provider in config["model_providers"]:
            self.choices |= _provider(provider, config["model_providers"][provider].get("name"))
        elif provider != BUILT_IN:
            remedy = "Give it a `base_url` under `model_providers`, or leave out --cassette."
            raise ModelRefusedError(f"--cassette cannot tell at which URL Codex reaches {provider}.", remedy)
        return config


def _provider(key: str, name: str | None = None) -> Json:
    return {"model_provider": key, "model_providers": {key: {"name": name or key}}}
