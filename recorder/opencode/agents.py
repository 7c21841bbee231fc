"""Finds the agent that a case means, and the file that holds its prompt."""

import re
from pathlib import Path
from typing import NamedTuple

from recorder.jsontext import as_list
from tracestore.errors import AgentError, suggest
from tracestore.events import Json

_NAME_IN_FRONT_MATTER = re.compile(
    r"""\A---\s*\n(?:(?!---).*\n)*?name:[ \t]*["']?(.+?)["']?[ \t]*(?:#.*)?$""", re.MULTILINE
)


class Agent(NamedTuple):
    name: str
    file: Path | None
    model: str | None
    session_permissions: list[Json]


def resolve_agent(wanted: str | None, offered: list[Json], project: Path) -> Agent:
    """OpenCode accepts only an agent's exact name. Cases also write it in another case, or as its file's path."""
    by_name = {agent["name"]: agent for agent in offered}
    files = _prompt_files(project)
    if wanted is None:
        name = next(
            name for name, agent in by_name.items() if agent.get("mode") != "subagent" and not agent.get("hidden")
        )
    else:
        by_path = (name for name, file in files.items() if file.with_suffix("").as_posix().endswith(f"/{wanted}"))
        alike = (name for name in by_name if _key(name) == _key(wanted))
        name = next((name for name in (wanted, *by_path, *alike) if name in by_name), "")
        if not name:
            visible = [name for name, agent in by_name.items() if not agent.get("hidden")]
            raise AgentError(f"OpenCode has no agent '{wanted}' in {project}.", suggest(wanted, visible))
    model = by_name[name].get("model")
    own_model = f"{model['providerID']}/{model['modelID']}" if model else None
    return Agent(name, files.get(name), own_model, _asking_before_leaving(by_name[name]))


def _asking_before_leaving(agent: Json) -> list[Json]:
    """Rules under which a blanket `allow` still raises the prompt that keeps the agent inside the copy.

    The last matching rule wins, so folders that the configuration names, OpenCode's own among them, stay as they are.
    """
    rules = [rule for rule in as_list(agent.get("permission")) if rule["permission"] in ("*", "external_directory")]
    blanket = [number for number, rule in enumerate(rules) if rule["pattern"] == "*"]
    if not blanket or rules[blanket[-1]]["action"] != "allow":
        return []
    named = [rule | {"permission": "external_directory"} for rule in rules if rule["pattern"] != "*"]
    return [{"permission": "external_directory", "pattern": "*", "action": "ask"}, *named]


def _prompt_files(project: Path) -> dict[str, Path]:
    """By the agent's name: that in its front matter, else its path below the agents' folder."""
    files = {}
    for folder in (project / ".opencode/agent", project / ".opencode/agents"):
        for file in filter(Path.is_file, sorted(folder.rglob("*.md"))):
            named = _NAME_IN_FRONT_MATTER.search(file.read_text(encoding="utf-8-sig", errors="replace"))
            files[named[1] if named else file.relative_to(folder).with_suffix("").as_posix()] = file
    return files


def _key(name: str) -> str:
    """As `agent_key` in SQL."""
    return re.sub(r"^.*/|[ _-]", "", name.lower())
