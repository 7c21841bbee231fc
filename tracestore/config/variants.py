"""Prompt variants: other prompts for an agent, in `.opencode/prompts/<its path>/<variant>.md`."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict

from tracestore.config.agents import agent_key, split_front_matter
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.model.events import Json
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Model, OneOrMore

_AGENTS_OWN = "default"
# These would rename the agent, or reach the provider as options.
_NOT_SETTINGS = ("name", "tested_with", "last_tested", "maintainer", "status")


class _FrontMatter(Model):
    model_config = ConfigDict(extra="allow")
    model_family: str | None = None
    recommended_models: OneOrMore[str] = []


class Variant(NamedTuple):
    """A prompt variant, read from its file.

    `settings` are the rest of the front matter, which OpenCode lays over the agent's own.
    """

    file: Path
    prompt: str
    settings: Json
    model: str | None
    family: str | None


def find_variant(name: str, agent: str, project: Project) -> Variant | None:
    """The agent's prompt variant `name`.

    None for `default`, which means the agent's own file unless there is a variant of that name.
    """
    prompts, paths = project.workdir / ".opencode/prompts", [*project.agents.paths(agent), agent]
    keys = set(map(agent_key, paths))
    alike = (folder for folder in sorted(prompts.rglob("*")) if agent_key(folder.name) in keys)
    folders = [folder for folder in (*(prompts / path for path in paths), *alike) if folder.is_dir()]
    files = {file.stem: file for folder in reversed(folders) for file in folder.glob("*.md") if not file.stem.isupper()}
    if name in files:
        return read_variant(files[name], project)
    if name == _AGENTS_OWN:
        return None
    remedy = suggest(name, files) if files else f"Write it in {project.relative(prompts / paths[0])}/{name}.md."
    raise InputError(f"{agent} has no prompt variant '{name}'.", remedy)


def read_variant(file: Path, project: Project) -> Variant:
    front, prompt = split_front_matter(read_text(file))
    header = yamlfile.parse(_FrontMatter, f"\n{front}", project.relative(file))
    if not prompt:
        raise InputError(f"{project.relative(file)} holds no prompt.", "Write it below the front matter.")
    settings = {key: value for key, value in (header.model_extra or {}).items() if key not in _NOT_SETTINGS}
    return Variant(file, prompt, settings, next(iter(header.recommended_models), None), header.model_family)
