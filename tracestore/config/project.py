"""The user's project: its root, and its settings in `evals/trace.yaml`."""

import hashlib
import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from tracestore.backends.base import locate
from tracestore.config.agents import BUILT_IN, AgentFiles, agent_key
from tracestore.config.drivers import DriverName
from tracestore.config.settings_file import SETTINGS_FILE as SETTINGS_FILE
from tracestore.config.settings_file import is_root, refuse_misplaced, settings_in
from tracestore.config.tools import KNOWN_TOOLS, NEUTRAL_NAMES, known_name, tool_key
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Model, OneOrMore

ADD_A_PRICE = f"Add one under `prices` in {SETTINGS_FILE}."

_Dollars = Annotated[float, Field(ge=0, le=1e6)]


class ProfileSettings(Model):
    """The settings of one profile of rules. What is left out stays as the built-in profile of that name has it."""

    agents: OneOrMore[str] | None = None
    rules: OneOrMore[str] | None = None
    add: OneOrMore[str] = []
    skip: OneOrMore[str] = []
    params: dict[str, JsonValue] = {}


class Phrases(Model):
    """The settings of one kind of phrase that rules look for. Text or a list alone is its `phrases`."""

    shorthand = "phrases"
    means: str = ""
    phrases: OneOrMore[str] = []
    exceptions: OneOrMore[str] = Field([], alias="except")


class ToolSettings(Model):
    """The settings of one of an agent's tools: its neutral name, and which arguments hold a path or a command.

    Text alone is its neutral name.
    """

    shorthand = "tool"
    tool: str
    path: str | None = None
    command: str | None = None

    @field_validator("tool")
    @classmethod
    def _as_neutral(cls, tool: str) -> str:
        known = known_name(tool)
        return NEUTRAL_NAMES.get(known, known) if known else tool.lower()

    @model_validator(mode="after")
    def _arguments_have_a_use(self) -> Self:
        if self.command and self.tool != "bash":
            raise ValueError(f"'command' needs 'tool: bash', not '{self.tool}'")
        if self.path and self.tool not in ("read", "write", "edit", "list", "glob", "grep"):
            raise ValueError(f"'path' needs a tool for files, such as read, write or edit, not '{self.tool}'")
        return self


class Price(Model):
    """The settings of one model's prices, in US dollars for a million tokens.

    A cache's price that is left out is that of `input`, or for `cache_write_1h` that of `cache_write`.
    """

    input: _Dollars
    output: _Dollars
    cache_read: _Dollars | None = None
    cache_write: _Dollars | None = None
    cache_write_1h: _Dollars | None = None


class JudgeSettings(Model):
    """The settings of the model that `trace judge` asks. Text alone is its `model`."""

    shorthand = "model"
    model: str
    context_tokens: Annotated[int, Field(ge=1_000)] | None = None
    shorten: bool = False

    @field_validator("model")
    @classmethod
    def _names_its_api(cls, model: str) -> str:
        if not re.fullmatch(r"(openai|anthropic)/\S+", model):
            raise ValueError(f"write '{model}' as openai/NAME, which local servers speak too, or as anthropic/NAME")
        return model


class Settings(Model):
    """The contents of `evals/trace.yaml`."""

    store: str = "traces"
    project: str = "."
    driver: DriverName = "opencode"
    command: list[str] = []
    exclude: OneOrMore[str] = []
    redact: OneOrMore[str] = []
    tools: dict[str, ToolSettings] = {}
    profiles: dict[str, ProfileSettings] = {}
    phrases: dict[str, Phrases] = {}
    prices: dict[str, Price] = {}
    judge: JudgeSettings | None = None

    @field_validator("tools", mode="before")
    @classmethod
    def _a_name_alone_is_its_own(cls, tools: Any) -> Any:
        tools = dict.fromkeys(tools) if isinstance(tools, list) and all(type(t) is str for t in tools) else tools
        return {name: own or name for name, own in tools.items()} if isinstance(tools, dict) else tools

    @field_validator("tools")
    @classmethod
    def _no_neutral_name_is_misspelt(cls, tools: dict[str, ToolSettings]) -> dict[str, ToolSettings]:
        declared = set(map(tool_key, tools))
        for name, own in tools.items():
            nearest = get_close_matches(own.tool, KNOWN_TOOLS, n=1, cutoff=0.72)
            if nearest and own.tool not in KNOWN_TOOLS and tool_key(own.tool) not in declared:
                neutral = NEUTRAL_NAMES.get(nearest[0], nearest[0])
                remedy = f"Write '{neutral}', or add `{own.tool}: {own.tool}` if it is meant"
                raise ValueError(f"'{own.tool}', given for {name}, is no neutral name. {remedy}")
        return tools


@dataclass(frozen=True)
class Project:
    """The user's project: its root folder and its settings."""

    root: Path
    settings: Settings

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The project in the nearest folder upwards that holds the settings or `.git`, else in `start` itself."""
        start = (start or Path.cwd()).resolve()
        folders = [start, *start.parents]
        root = next(filter(is_root, folders), start)
        for folder in folders[: folders.index(root) + 1]:
            refuse_misplaced(folder, root, Settings)
        return cls.at(root)

    @classmethod
    def at(cls, root: Path) -> Self:
        file = settings_in(root)
        return cls(root, yamlfile.parse(Settings, read_text(file), str(file)) if file else Settings())

    @property
    def store(self) -> Path | str:
        return locate(self.settings.store, self.root)

    @property
    def evals(self) -> Path:
        return self.root / "evals"

    @property
    def workdir(self) -> Path:
        """The folder that the agent works in a copy of."""
        return (self.root / os.path.expanduser(self.settings.project)).resolve()

    @cached_property
    def agents(self) -> AgentFiles:
        return AgentFiles(self.workdir)

    def agents_of(self, driver: str) -> AgentFiles:
        """The agent files that one driver's program reads."""
        return AgentFiles(self.workdir, driver)

    def agent_on(self, driver: str, agent: str) -> str | None:
        """An agent's name as one driver's program has it. None is for its default, in place of another program's."""
        built_in = (name for name in BUILT_IN.get(driver, ()) if agent_key(name) == agent_key(agent))
        own = self.agents_of(driver).find(agent) or next(built_in, None)
        return own or (None if self.agents.knows(agent) else agent)

    @cached_property
    def tools(self) -> set[str]:
        """The names of the project's own tools: those in the settings, and OpenCode's tool files."""
        files = (file.stem for file in self.workdir.glob(".opencode/tool*/*"))
        return {*files, *self.settings.tools, *(own.tool for own in self.settings.tools.values())}

    def has_tool(self, written: str) -> bool:
        return bool(known_name(written)) or tool_key(written) in map(tool_key, self.tools)

    def relative(self, path: Path) -> str:
        """The name that traces give a file: its path from the root if it lies inside, which holds in any clone."""
        for candidate in (Path(os.path.abspath(path)), path.resolve()):
            if candidate.is_relative_to(self.root):
                return candidate.relative_to(self.root).as_posix()
        return path.resolve().as_posix()

    def file_hash(self, name: str) -> str | None:
        """A hash of a file, the same whatever line ends git checked out; None if the file cannot be read."""
        try:
            return hashlib.sha256((self.root / name).read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
        except OSError:
            return None
