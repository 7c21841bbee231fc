"""The interface between the runner and an agent's program.

A driver starts the program, sends prompts, passes its requests to the approver, and hands its records to its importer.
The workspace, the model's endpoints, the journal, retries and the store are the runner's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from recorder.drivers.approval import Approver
from recorder.drivers.ending import Ending
from recorder.drivers.endpoints import Endpoints
from recorder.drivers.follower import Follower
from recorder.drivers.job import Feature, Job
from recorder.drivers.recording import Recording, SessionLog
from recorder.process.scratch import Scratch
from recorder.process.signals import Stop
from recorder.proxy.addresses import bypassing_proxies, dummy_keys
from recorder.proxy.masks import Places
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.git.repository import detached_environment
from tracestore.model.events import Json

Progress = Callable[[str], None]
START_SECONDS = 300  # installing plugins can take minutes


@dataclass(frozen=True)
class StartContext:
    """What the runner has prepared for one attempt.

    The agent works in `directory`, and its processes are started through `scratch`, which ends them.
    `url` is a server of the user's own, to use in place of a new one. `learn_keys` has API keys redacted.
    """

    project: Project
    directory: Path
    scratch: Scratch
    endpoints: Endpoints
    url: str | None
    stop: Stop
    learn_keys: Callable[[Iterable[object]], None]

    @property
    def own_folder(self) -> Path:
        """A folder for the program's configuration, logs and temporary files, which goes with the attempt."""
        return Path(self.endpoints.here.places["own"])

    @property
    def environment(self) -> dict[str, str]:
        """The user's variables, for a program in the workspace. Where no model may be reached, its keys are dummies."""
        variables = detached_environment() | {"PWD": str(self.directory), "TMPDIR": str(self.own_folder / "tmp")}
        variables |= {} if self.endpoints.is_direct else bypassing_proxies(variables)
        return variables | (dummy_keys(variables) if self.endpoints.is_offline else {})


class AgentInfo(NamedTuple):
    """The agent, subagent and model that a job resolved to, by the program's own names.

    `prompt_file` is the subagent's if there is one, else the agent's. `model` is None if the program picks it later.
    """

    agent: str
    subagent: str | None
    prompt_file: Path | None
    model: str | None


class TurnRequest(NamedTuple):
    """One prompt, with the seconds that its turn may take.

    `on_tool` is told of each tool that starts. Once `should_end` gives a true value, the turn ends as by its timeout.
    """

    text: str
    attachments: Sequence[Path]
    timeout: float
    on_tool: Progress
    should_end: Callable[[], object]


class AgentSession(Protocol):
    """One conversation with an agent. The runner calls `create`, `listen`, `send` for each turn, and `finish`."""

    info: AgentInfo

    @property
    def log(self) -> SessionLog:
        """The log that the session's recording fills."""

    def create(self) -> str:
        """Open the conversation, and return its id, which becomes the trace's."""

    def listen(self, recording: Recording, approver: Approver) -> None:
        """Add the agent's records to `recording` from now on, and have `approver` answer its requests."""

    def send(self, turn: TurnRequest) -> Ending:
        """Run one turn to its end. Raises `StoppedError` on a signal, and `AgentError` if the program fails."""

    def finish(self) -> None:
        """Stop the agent if it still works, and record everything up to now."""

    def describe_exchange(self, exchange: Json) -> Json:
        """Return what a replay needs besides the exchange. Its `models` are keyed by the names that the trace uses."""


class Driver(ABC):
    """An agent's program, as the runner sees it. Several threads may use one at once.

    `name` is its key in the registry and the `source` of its traces, and `title` is its name in messages.
    `own_files` are those that the program writes into a project by itself. `secrets` are variables to redact.
    `model_names` tells a user how to write its models. One that `is_known_by_traffic` keeps no log of its own.
    """

    name: str
    title: str
    model_names: str
    supports: frozenset[Feature] = frozenset()
    is_known_by_traffic = False
    own_files: frozenset[str] = frozenset()
    secrets: Mapping[str, str] = {}

    @abstractmethod
    def check_installed(self) -> None:
        """Raise `AgentError` if the program is missing, and warn if its version is untested."""

    @abstractmethod
    def own_model(self, model: str) -> str | None:
        """Return a model's name as the program takes it, or None if it is written for another program."""

    @abstractmethod
    def start(self, job: Job, context: StartContext) -> AbstractContextManager[AgentSession]:
        """Start the program for `job`, with its model at `context.endpoints` if there are any.

        Raises `CannotStartError`, `UnknownAgentError` or `ModelRefusedError` where that shows before the first prompt.
        """

    @abstractmethod
    def new_log(self) -> SessionLog:
        """Return an empty log, into which recovery reads a journal."""

    def folders(self) -> Places:
        """Return the program's own folders that it tells its model of, so that a replay elsewhere can mask them."""
        return {}

    def attach(self, url: str, stop: Stop, note: Progress) -> AbstractContextManager[Follower]:
        """Connect to a program that a person is using, for `trace record --attach`."""
        raise InputError(f"--attach cannot follow {self.title}.", "Store its logs with `trace import`.")
