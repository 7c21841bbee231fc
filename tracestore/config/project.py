"""The user's project: its root, and its settings in `evals/trace.yaml`."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, JsonValue

from tracestore.backends.base import locate
from tracestore.config.agents import AgentFiles
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Model, OneOrMore

SETTINGS_FILE = "evals/trace.yaml"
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


class Price(Model):
    """The settings of one model's prices, in US dollars for a million tokens.

    A cache's price that is left out is that of `input`, or for `cache_write_1h` that of `cache_write`.
    """

    input: _Dollars
    output: _Dollars
    cache_read: _Dollars | None = None
    cache_write: _Dollars | None = None
    cache_write_1h: _Dollars | None = None


class Settings(Model):
    """The contents of `evals/trace.yaml`."""

    store: str = "traces"
    project: str = "."
    exclude: OneOrMore[str] = []
    redact: OneOrMore[str] = []
    tools: dict[str, ToolSettings] = {}
    profiles: dict[str, ProfileSettings] = {}
    phrases: dict[str, Phrases] = {}
    prices: dict[str, Price] = {}


@dataclass(frozen=True)
class Project:
    """The user's project: its root folder and its settings."""

    root: Path
    settings: Settings

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The project in the nearest folder upwards that holds the settings or `.git`, else in `start` itself."""
        start = (start or Path.cwd()).resolve()
        marked = (f for f in (start, *start.parents) if os.path.exists(f / SETTINGS_FILE) or os.path.exists(f / ".git"))
        return cls.at(next(marked, start))

    @classmethod
    def at(cls, root: Path) -> Self:
        file = root / SETTINGS_FILE
        return cls(root, yamlfile.parse(Settings, read_text(file), str(file)) if file.exists() else Settings())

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
