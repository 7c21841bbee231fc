"""The agents that OpenCode offers: which one a case means, and the file that holds its prompt."""

from pathlib import Path
from typing import NamedTuple

from recorder.drivers.ending import UnknownAgentError
from recorder.normalize.jsontext import as_list
from tracestore.config.agents import agent_key, read_prompt_file
from tracestore.config.project import Project
from tracestore.errors import suggest
from tracestore.model.events import Json


class Agent(NamedTuple):
    """An agent of OpenCode's, with the permission rules that its sessions get."""

    name: str
    file: Path | None
    model: str | None
    session_permissions: list[Json]


def resolve_agent(wanted: str | None, offered: list[Json], project: Project) -> Agent:
    """Return the offered agent that `wanted` means, or the default one. OpenCode accepts only an exact name."""
    own = project.agents_of("opencode")
    by_name = {agent["name"]: agent for agent in offered}
    if wanted is None:
        name = next(
            name for name, agent in by_name.items() if agent.get("mode") != "subagent" and not agent.get("hidden")
        )
    else:
        alike = (name for name in by_name if agent_key(name) == agent_key(wanted))
        name = next((name for name in (wanted, own.name(wanted), *alike) if name in by_name), "")
        if not name:
            visible = [name for name, agent in by_name.items() if not agent.get("hidden")]
            raise UnknownAgentError(f"OpenCode has no agent '{wanted}' in {project.workdir}.", suggest(wanted, visible))
    agent = by_name[name]
    # Of two files with one name, OpenCode keeps either.
    files, prompt = own.files.get(name, []), (agent.get("prompt") or "").split()
    file = max(files, key=lambda file: read_prompt_file(file)[1].split() == prompt, default=None)
    return Agent(name, file, named_model(agent), _asking_before_leaving(agent))


def named_model(agent: Json) -> str | None:
    """Return the model that the agent's own settings name."""
    model = agent.get("model")
    return f"{model['providerID']}/{model['modelID']}" if model else None


def _asking_before_leaving(agent: Json) -> list[Json]:
    """Return rules under which a blanket `allow` still raises the prompt that keeps the agent inside the copy.

    The last matching rule wins, so folders that the configuration names, OpenCode's own among them, stay as they are.
    """
    rules = [rule for rule in as_list(agent.get("permission")) if rule["permission"] in ("*", "external_directory")]
    blanket = [number for number, rule in enumerate(rules) if rule["pattern"] == "*"]
    if not blanket or rules[blanket[-1]]["action"] != "allow":
        return []
    named = [rule | {"permission": "external_directory"} for rule in rules if rule["pattern"] != "*"]
    return [{"permission": "external_directory", "pattern": "*", "action": "ask"}, *named]
