"""Gets an OpenCode ready for a case: a server, the agent, and a model that it has."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder.jsontext import as_object
from recorder.opencode.client import Client
from recorder.opencode.parts import error_text
from recorder.opencode.server import Server, scripted_environment
from recorder.scratch import Scratch
from recorder.scripted_model import ScriptedModel
from tracestore.errors import AgentError, suggest
from tracestore.events import Json

# What OpenCode writes into a project by itself, some of it in the background.
OWN_FILES = frozenset(
    f".opencode/{name}" for name in (".gitignore", "package.json", "package-lock.json", "bun.lock", "bun.lockb")
)
# For this process's servers: the agent's shell can be reached through the API, by anyone on the machine.
SERVER_PASSWORD = secrets.token_urlsafe(24)
_OTHER_MODEL = "choose another with --model (`opencode models` lists them), or try --scripted."


@contextmanager
def connect(scratch: Scratch, directory: Path, url: str | None, scripted: ScriptedModel | None) -> Iterator[Client]:
    """To the server at `url`, or to a new one."""
    if url:
        username, password = os.environ.get("OPENCODE_SERVER_USERNAME"), os.environ.get("OPENCODE_SERVER_PASSWORD")
    else:
        username, password = None, SERVER_PASSWORD
        url = _start(scratch, directory, scripted)
    with closing(Client(url, directory, username or "opencode", password)) as client:
        yield client


def _start(scratch: Scratch, directory: Path, scripted: ScriptedModel | None) -> str:
    if not scripted:
        return Server(scratch, directory, SERVER_PASSWORD, {}).url
    server = Server(scratch, directory, SERVER_PASSWORD, scripted_environment(scripted, scratch.path))
    # Only OpenCode knows which agents name a model of their own, and it reads its configuration once.
    with closing(Client(server.url, directory, "opencode", SERVER_PASSWORD)) as client:
        pinned = [agent["name"] for agent in client.agents() if agent.get("model") and not agent.get("hidden")]
    if not pinned:
        return server.url
    server.stop()
    return Server(scratch, directory, SERVER_PASSWORD, scripted_environment(scripted, scratch.path, pinned)).url


def check_model(model: str, offered: list[str]) -> None:
    if model not in offered:
        remedy = f"{suggest(model, offered)} Log in to its provider with `opencode auth login`, {_OTHER_MODEL}"
        raise AgentError(f"OpenCode does not offer the model '{model}'.", remedy)


def refusal(error: Json | None, model: str | None) -> AgentError | None:
    """If the model would fail every other case in the same way."""
    if not error:
        return None
    text, status = error_text(error), as_object(error.get("data")).get("statusCode")
    lowered = f"{error.get('name')} {text}".lower()
    unknown = "model" in lowered and any(
        words in lowered
        for words in ("not found", "notfound", "not exist", "unknown model", "not supported", "invalid model")
    )
    cause = f"The model{f' {model}' if model else ''} refused: {text.splitlines()[0] if text else error}"
    if status in (401, 402, 403) or error.get("name") == "ProviderAuthError":
        return AgentError(cause, f"Check the key and its credit (`opencode auth login`), {_OTHER_MODEL}")
    if status == 404 or unknown:
        return AgentError(cause, f"Check the model's name, {_OTHER_MODEL}")
    return None
