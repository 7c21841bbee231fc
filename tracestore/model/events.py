"""A trace in memory, between a source and the store. `schema.py` says what each field means."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any, Literal, NamedTuple, get_args

from tracestore.model.schema import READER_VERSION

Kind = Literal[
    "message",
    "command",
    "reasoning",
    "tool_call",
    "permission",
    "interruption",
    "rewind",
    "model_call",
    "retry",
    "file",
    "error",
    "exchange",
    "other",
]
Author = Literal["human", "agent", "parent", "system"]
Status = Literal["ok", "error", "denied", "unfinished", "unknown"]
Outcome = Literal["completed", "timeout", "error", "interrupted"]
BlindSpot = Literal["permissions", "subagents", "file_contents", "prompts", "content"]
FileOp = Literal["read", "write", "delete", "keep"]
Json = dict[str, Any]

STATUSES: tuple[Status, ...] = get_args(Status)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
BLIND_SPOTS: tuple[BlindSpot, ...] = get_args(BlindSpot)
CONTENTS = ("text", "args", "output", "reply", "extra", "patch")  # the fields of an event that hold what was said
MARK = "[REDACTED:"  # how the text that stands for something hidden begins
ERASED = f"{MARK}deleted]"
MID_TURN = "the log ends in the middle of a turn"


class FileEffect(NamedTuple):
    """One thing that an event set out to do to a file, and by what means."""

    op: FileOp
    path: str
    via: Literal["tool", "patch", "shell", "move", "attachment", "auto", "filesystem"]


class Redirect(NamedTuple):
    """A redirection in a shell command, such as `> out.txt`."""

    op: str
    target: str


class Command(NamedTuple):
    """One simple command of a shell line, as it was written."""

    program: str
    args: tuple[str, ...]
    redirects: tuple[Redirect, ...]
    piped_in: bool
    piped_out: bool
    cwd: str | None


class Invocation(NamedTuple):
    """What a simple command runs, once its wrappers are taken off."""

    program: str
    subcommand: str | None
    args: tuple[str, ...]
    flags: tuple[str, ...]
    operands: tuple[str, ...]
    wrappers: tuple[str, ...]
    variables: tuple[str, ...]
    folder: str | None
    follows: str | None
    files: tuple[FileEffect, ...]


class Touch(NamedTuple):
    """One thing that the command at `place` of a line does to a file. None stands for what the line does not show."""

    place: int
    op: FileOp
    path: str | None
    added: str | None
    is_certain: bool = True


@dataclass(slots=True)
class Event:
    """One thing that happened in a session, such as a message or a tool call: a row of the event table."""

    kind: Kind
    session_id: str
    seq: int = 0
    depth: int = 0
    turn: int = 0
    batch: int = 0
    ts: datetime | None = None
    end_ts: datetime | None = None
    event_id: str | None = None
    parent_seq: int | None = None
    call_seq: int | None = None
    agent: str | None = None
    model: str | None = None
    author: Author | None = None
    text: str | None = None
    tool: str | None = None
    native_tool: str | None = None
    args: Json | None = None
    output: str | None = None
    patch: str | None = None
    status: Status | None = None
    exit_code: int | None = None
    reply: str | None = None
    subagent: str | None = None
    files: list[FileEffect] | None = None
    commands: list[Command] | None = None
    invocations: list[Invocation | None] | None = None
    touches: list[Touch] | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cache_write_1h_tokens: int | None = None
    reasoning_tokens: int | None = None
    service_tier: str | None = None
    cost: float | None = None
    copied: bool = False
    redactions: int = 0
    extra: Json | None = None
    exchange: Json | None = None

    def erase(self) -> None:
        """Take out all that the event says. It is a fork's copy of an event whose trace was deleted."""
        self.args = self.output = self.reply = self.patch = self.extra = None
        self.files = self.commands = self.invocations = self.touches = None
        self.text, self.copied, self.redactions = ERASED, True, 1

    def size(self) -> int:
        """The event's rough size in characters, so that memory can be rationed."""
        texts = len(self.text or "") + len(self.output or "") + len(self.patch or "")
        return 1_000 + texts + len(str([self.args, self.extra, self.exchange]))


@dataclass(slots=True)
class Trace:
    """One top-level session with its subagents: the events, and the facts about the whole."""

    trace_id: str
    source: str
    events: list[Event] = field(default_factory=list)
    source_version: str | None = None
    recorded: bool = False
    title: str | None = None
    root: str | None = None
    cwd: str | None = None
    started_at: datetime | None = None
    trace_agent: str | None = None
    trace_model: str | None = None
    outcome: Outcome = "completed"
    outcome_reason: str | None = None
    blind_spots: list[BlindSpot] = field(default_factory=list)
    case_path: str | None = None
    prompts_hash: str | None = None
    run_id: str | None = None
    git_commit: str | None = None
    agent_file: str | None = None
    agent_hash: str | None = None
    asked_agent: str | None = None
    asked_subagent: str | None = None
    retried: bool = False
    prompt_variant: str | None = None
    replay_of: str | None = None
    reader_version: int | None = READER_VERSION
    unsupported: str | None = None
    instructions: str | None = None
    # The ids that parts of this trace have when they are imported alone. An import deletes those traces.
    absorbs: list[str] = field(default_factory=list)
    # What follows `events` in a trace that is too long for memory. The facts above are final once it is used up.
    rest: Iterator[list[Event]] | None = None

    def append(self, event: Event, batch: int | None = None) -> Event:
        """Add `event` at the next position. It starts a batch of its own unless it joins `batch`."""
        event.seq = len(self.events)
        event.batch = event.seq if batch is None else batch
        event.turn = self.events[-1].turn if self.events else 0
        if event.kind == "message" and event.author == "human":
            event.turn += 1
        self.events.append(event)
        return event

    def read_rest(self) -> None:
        """Bring the whole trace into memory, so that `events` holds it all."""
        self.events, self.rest = list(chain(self.events, *(self.rest or ()))), None

    def forget_cost(self) -> None:
        """Move each event's cost to `extra`, as `recorded_cost`. Nothing is spent on a replay."""
        for event in self.events:
            if event.cost is not None:
                event.extra, event.cost = (event.extra or {}) | {"recorded_cost": event.cost}, None
