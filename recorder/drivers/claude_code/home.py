"""The configuration folder of one attempt. It has the user's login and choice of model, and nothing else of theirs.

So a case means the same on each machine, and Claude Code writes to none of the user's files but to renew that login.
"""

import json
import os
import re
from pathlib import Path

from recorder.drivers.base import StartContext
from recorder.drivers.ending import ModelRefusedError
from recorder.normalize.jsontext import as_object, as_text, loads, only
from recorder.proxy.addresses import ANTHROPIC, DUMMY_KEY, OTHER_CLOUDS, bypassing_proxies
from tracestore.cases.script import is_scripted
from tracestore.errors import InputError
from tracestore.model.events import Json
from tracestore.userfiles.textfile import read_text

_OF_THE_LOGIN = (
    *("apiKeyHelper", "env", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    *("forceLoginMethod", "forceLoginOrgUUID"),
)
_OF_THE_MODEL = ("model", "modelOverrides", "effortLevel", "alwaysThinkingEnabled")
_NAMES_A_MODEL = re.compile(r"ANTHROPIC_\w*MODEL|CLAUDE_CODE_SUBAGENT_MODEL")
_IS_A_KEY = re.compile(r"KEY|TOKEN|SECRET")
# Those of a Claude Code in whose shell `trace` runs.
_INHERITED = re.compile(
    r"CLAUDECODE|CLAUDE_(?:PID|PROJECT_DIR|ENV_FILE|CODE_(?:ENTRYPOINT|\w*SESSION\w*|SSE_PORT|MESSAGING_\w+|TMPDIR))"
)
_SWITCHES = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"),
    *("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "CLAUDE_CODE_EAGER_FLUSH"),
)
# A script counts on `TodoWrite`, and on each shell line to begin in the project.
_FOR_A_SCRIPT = {
    "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
    "CLAUDE_CODE_ENABLE_TASKS": "0",
    "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
}
_ASKS_US = {"useAutoModeDuringPlan": False}  # or a model would answer the permission prompts of plan mode
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS")


class ClaudeHome:
    """The folder, once it is written. `recorded` is the `choices` and the `account` of the recording that is replayed.

    `choices` are the user's settings that say which model is used, and how.
    `overrides` are the settings that outrank the project's, and `environment` is the program's.
    """

    def __init__(self, context: StartContext, model: str | None, recorded: Json) -> None:
        self.path = context.own_folder / ".claude"  # by which name the rules know its plans and memory
        self._context, self._usual = context, os.environ.get("CLAUDE_CONFIG_DIR", "")
        inherited = {name: value for name, value in context.environment.items() if not _INHERITED.fullmatch(name)}
        self.environment = inherited | dict.fromkeys(_SWITCHES, "1") | {"CLAUDE_CONFIG_DIR": str(self.path)}
        self.environment |= _FOR_A_SCRIPT if is_scripted(model) else {}
        self.path.mkdir()
        if context.endpoints.is_offline:
            self.environment = {k: v for k, v in self.environment.items() if not _NAMES_A_MODEL.fullmatch(k)}
            settings = self.choices = as_object(recorded.get("choices"))
            state: Json = {}
            routing = self._route(settings) | self._dummy_login(as_object(recorded.get("account")))
        else:
            settings, state = self._borrow_login()
            routing = {} if context.endpoints.is_direct else self._route(settings)
        state["projects"] = {str(context.directory): {"hasTrustDialogAccepted": True}}
        self._write("settings.json", settings)
        self._write(".claude.json", state)
        self.environment |= routing
        self.base_url = routing.get("ANTHROPIC_BASE_URL")
        keyless = {"apiKeyHelper": ""} if context.endpoints.is_offline else {}
        self.overrides = self._write("overrides.json", {"env": routing} | keyless | _ASKS_US)

    def _borrow_login(self) -> tuple[Json, Json]:
        """Return the user's settings and state, as far as they are about the login and the model."""
        folder = Path(self._usual or "~/.claude").expanduser()
        settings = only(_read(folder / "settings.json"), *_OF_THE_LOGIN, *_OF_THE_MODEL)
        state_file = (folder if self._usual else folder.parent) / ".claude.json"
        state = only(_read(state_file), "primaryApiKey", "oauthAccount")
        variables = self.environment | as_object(settings.get("env"))
        self.choices = only(settings, *_OF_THE_MODEL)
        self.choices["env"] = {name: value for name, value in variables.items() if _NAMES_A_MODEL.fullmatch(name)}
        tokens = as_object(_read(folder / ".credentials.json").get("claudeAiOauth"))
        own_keys = (value for name, value in as_object(settings.get("env")).items() if _IS_A_KEY.search(name))
        self._context.learn_keys(
            [state.get("primaryApiKey"), *only(tokens, "accessToken", "refreshToken").values(), *own_keys]
        )
        # The login stays where it is, in a file or a keychain: a copy would go stale once it is renewed.
        self.environment.setdefault("CLAUDE_SECURESTORAGE_CONFIG_DIR", os.path.abspath(folder) if self._usual else "")
        return settings, state

    def _route(self, settings: Json) -> dict[str, str]:
        """Return the variables that lead to the endpoints, whatever the settings say. Those outrank the environment."""
        endpoints, variables = self._context.endpoints, self.environment | as_object(settings.get("env"))
        for name in ("settings.json", "settings.local.json"):
            variables |= as_object(_read(self._context.directory / ".claude" / name).get("env"))
        clouds = [name for name in OTHER_CLOUDS if str(variables.get(name) or 0).lower() not in ("0", "false")]
        if clouds and not endpoints.is_offline:
            raise ModelRefusedError(
                f"--cassette cannot record Claude Code under {clouds[0]}.", "Leave out one of them."
            )
        url = endpoints.url("anthropic", as_text(variables.get("ANTHROPIC_BASE_URL")) or ANTHROPIC)
        return dict.fromkeys(OTHER_CLOUDS, "") | bypassing_proxies(variables) | {"ANTHROPIC_BASE_URL": url}

    def _dummy_login(self, account: Json) -> dict[str, str]:
        """Return the variables of a login that is worth nothing, of the recorded kind: the prompt depends on that."""
        variables = dict.fromkeys(_KEYS, "") | {"CLAUDE_SECURESTORAGE_CONFIG_DIR": str(self.path)}
        if plan := as_text(account.get("subscriptionType")):
            tokens = {"accessToken": DUMMY_KEY, "expiresAt": 1 << 48, "scopes": ["user:inference", "user:profile"]}
            self._write(".credentials.json", {"claudeAiOauth": tokens | {"subscriptionType": plan.split()[-1].lower()}})
            return variables
        return variables | {source if (source := account.get("tokenSource")) in _KEYS else _KEYS[0]: DUMMY_KEY}

    def _write(self, name: str, value: Json) -> Path:
        (file := self.path / name).write_text(json.dumps(value), encoding="utf-8")
        return file


def check_settings(folder: Path) -> None:
    """Raise if the project's settings are no JSON. Claude Code would pass over them, hooks and all, in silence."""
    for name in ("settings.json", "settings.local.json"):
        _read(folder / ".claude" / name)


def _read(file: Path) -> Json:
    try:
        return as_object(loads(read_text(file).strip() or "{}")) if file.is_file() else {}
    except ValueError as error:
        raise InputError(f"{file} is not JSON: {error}.", "Correct it; Claude Code cannot read it either.") from error
