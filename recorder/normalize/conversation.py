"""One session's events, as a format's reader finds them. `subagents.py` joins sessions into a trace."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from recorder.normalize.background import BackgroundCommands
from recorder.normalize.content import block_text, blocks
from recorder.normalize.tool_names import neutral_name
from recorder.normalize.user_text import Piece, auto_loaded, mentioned, pieces
from tracestore.model.events import MID_TURN, Author, Event, Json, Kind, Outcome, Status

_HELD_CHARACTERS = 16 << 20
_FEWEST_HELD = 16


@dataclass(slots=True)
class Entry:
    """An event that a conversation holds back.

    `step` is the model call that made the event; `guard` is the permission that goes before it.
    `target` is the first event that a rewind takes back, or the call that the person refused with a message.
    """

    event: Event
    step: Event | None
    guard: Event | None = None
    target: Event | None = None


class Conversation:
    """The builder of one session's events, to which a format's reader adds what it finds.

    Events are held back, so that a later record can still complete them; in a huge log, only the latest are.
    A subagent is tied to its call by `started_by`, the call's id, or else by `brief`, one of the call's arguments.
    `feed` reads the log as it is advanced, and gives the size of each record. It is empty where all is added at once.
    `expanding` is the command or skill whose text comes next. `is_stopped` is true once a rejection ends the step.
    A subagent that `is_warmup` only filled a cache, so nothing but its model calls is kept.
    """

    def __init__(self, session_id: str, agent: str | None = None) -> None:
        self.id = session_id
        self.agent = agent
        self.model: str | None = None
        self.started_by: str | None = None
        self.brief: str | None = None
        self.feed: Iterable[int] = ()
        self.now: datetime | None = None
        self.copying = False
        self.step: Event | None = None
        self.ending: tuple[Outcome, str | None] = ("completed", None)
        self.expanding: Event | None = None
        self.is_stopped = False
        self.is_warmup = False
        self.background = BackgroundCommands()
        self._latest: datetime | None = None
        self._held: deque[Entry] = deque()
        self._steps: dict[str | None, Event] = {}
        self._calls: dict[str | None, list[Entry]] = defaultdict(list)

    def add(self, kind: Kind, event_id: str | None = None, *, in_step: bool = False, **fields: Any) -> Event:
        event = Event(kind, self.id, ts=self.now, event_id=event_id, agent=self.agent, model=self.model, **fields)
        event.copied = self.copying
        self._latest = self.now or self._latest
        self._held.append(Entry(event, self.step if in_step else None))
        return event

    def add_message(self, author: Author, text: str, event_id: str | None = None, **fields: Any) -> Event:
        """Add a message by `author`. In a subagent, `human` becomes `parent` when the subagents are joined."""
        if author == "system":
            fields.setdefault("files", auto_loaded(text))
            self.background.note_message(text)
        elif author == "agent":
            self.ending = ("completed", None)
        else:
            self.expect_more()
        return self.add("message", event_id, in_step=author == "agent", author=author, text=text, **fields)

    def add_user_message(
        self, content: object, event_id: str | None = None, plan: str | None = None, **fields: Any
    ) -> list[Event]:
        """Add a message in the user's role, with the program's own text split from the person's.

        `plan` is the accepted plan that it carries out, if the source says so. Returns the events that it became.
        """
        found = [piece for block in blocks(content) for piece in pieces(block_text(block), plan)]
        added: list[Event] = []
        typed: list[str] = []
        for number, piece in enumerate(found):
            if piece.role == "typed" and not self.expanding:
                typed.append(piece.text)
            elif piece.role in ("order", "command") and len(found) == 1:
                added.append(self._add_command(piece, event_id, extra=fields.get("extra")))
            elif event := self._add_piece(piece, event_id and f"{event_id}/{number}"):
                added.append(event)
        if typed:
            added.append(self.add_message("human", "\n".join(typed), event_id, **fields))
        return added

    def add_expansion(self, text: str, event_id: str | None = None) -> Event | None:
        """Add what a command or a skill stands for. A command keeps it as its output, and a skill's is a message."""
        expanding, self.expanding = self.expanding, None
        if not expanding or expanding.kind != "command":
            return self.add_message("system", text, event_id, files=mentioned(text))
        expanding.author, expanding.output = "human", text
        expanding.files = mentioned(f"{expanding.text}\n{text}")
        return None

    def add_aside(self, text: str, call: Event) -> None:
        """Add what the person typed as they refused `call`. It is theirs in a subagent too."""
        self.add_message("human", text, call.event_id and f"{call.event_id}/words")
        self._held[-1].target = call

    def interrupt(self, event_id: str | None = None, **fields: Any) -> Event:
        """Note that the person stopped the agent."""
        self.ending, self.expanding = ("interrupted", "the person interrupted it"), None
        return self.add("interruption", event_id, **fields)

    def rewind(self, first: Event, event_id: str | None = None) -> Event:
        """Note that the person took back everything from `first` on."""
        event = self.add("rewind", event_id)
        self._held[-1].target = first
        return event

    def _add_piece(self, piece: Piece, event_id: str | None) -> Event | None:
        role, text = piece
        if role == "typed" or (self.expanding and text.startswith("Base directory for this skill:")):
            return self.add_expansion(text, event_id)
        if role == "injected":
            return self.add_message("system", text, event_id)
        if role == "interruption":
            return self.interrupt(event_id)
        if role == "plan":  # accepted in an earlier session, whose context the person then cleared
            call = self.call(event_id, "ExitPlanMode", {"plan": text}, reply="Approved")
            call.status, call.end_ts, self._held[-1].step = "ok", self.now, None
            return call
        return self._add_command(piece, event_id)

    def _add_command(self, piece: Piece, event_id: str | None, extra: Json | None = None) -> Event:
        command = self.add("command", event_id, text=piece.text, extra=extra)
        command.author, self.expanding = ("human", command) if piece.role == "order" else (None, None)
        return command

    def begin_step(self, step_id: str | None = None) -> Event:
        """Begin or resume the model call that the next replies and tool calls belong to.

        Its start time is when its input was complete.
        """
        if step_id is None or step_id not in self._steps:
            began, self.expanding, self.is_stopped = self._latest, None, False
            step = self._steps[step_id] = self.add("model_call", step_id, status="ok")
            step.ts = min(began, self.now) if began and self.now else self.now
        self.step = self._steps[step_id]
        self.step.end_ts = self.now
        return self.step

    def side_step(self, number: int, model: str | None) -> Event:
        """Begin or resume one of the further model calls that the provider made for the step that is under way."""
        step = self.step or self.begin_step()
        key = f"{step.event_id or id(step)}/{number}"
        if key not in self._steps:
            side = self._steps[key] = self.add("model_call", step.event_id and key, in_step=True, status="ok")
            side.ts, side.model = step.ts, model or step.model
        return self._steps[key]

    def call(self, call_id: str | None, name: str, args: Json | None, **fields: Any) -> Event:
        self.expect_more()
        event = self.add("tool_call", call_id, in_step=True, native_tool=name, args=args, status="unfinished", **fields)
        event.tool = neutral_name(name, args)
        self._calls[call_id].append(self._held[-1])
        return event

    def called(self, call_id: str | None) -> Event | None:
        """The tool call that `call_id` refers to, if it is still held.

        Ids can repeat or be missing, so it is the first call without a result in the latest step that has any.
        """
        calls = self._calls.get(call_id, [])
        unanswered = [entry for entry in calls if is_unanswered(entry.event)]
        if not unanswered:
            return calls[-1].event if calls and call_id else None
        return next(entry.event for entry in unanswered if entry.step is unanswered[-1].step)

    def add_result(self, call_id: str | None, output: str | None, status: Status) -> Event:
        """Give a call its result. A result whose call is missing is kept as an event of its own."""
        event = self.called(call_id) or self.add("other", text="result without a call", extra={"call_id": call_id})
        event.output, event.status, event.end_ts = output, status, self.now
        self.mark_input()
        return event

    def mark_input(self) -> None:
        """Note that input for the next model call came just now, so that the call began no earlier."""
        self._latest = self.now or self._latest

    def rename(self, call: Event, call_id: str | None) -> None:
        """Give `call` another id, if it is still held."""
        calls = self._calls.get(call.event_id, [])
        if entry := next((entry for entry in calls if entry.event is call), None):
            calls[:] = [each for each in calls if each is not entry]
            call.event_id = call_id
            self._calls[call_id].append(entry)

    def add_permission(self, call: Event, reply: str) -> None:
        """Put a permission before `call`: the person was asked about it, and gave `reply`."""
        for entry in self._calls.get(call.event_id, ()):
            if entry.event is call:
                entry.guard = Event("permission", self.id, ts=call.ts, agent=call.agent, model=call.model, reply=reply)
                entry.guard.tool, entry.guard.native_tool = call.tool, call.native_tool
                entry.guard.status = "denied" if reply == "reject" else "ok"

    def is_granted(self, call: Event) -> bool:
        """Whether `call` has a permission that lets it run."""
        guards = (entry.guard for entry in self._calls.get(call.event_id, ()) if entry.event is call)
        return any(guard and guard.status == "ok" for guard in guards)

    def expect_more(self) -> None:
        """Note that a turn is under way, so that a log that ends here counts as interrupted."""
        self.ending = ("interrupted", MID_TURN)

    def fail(self, text: str, event_id: str | None = None, **fields: Any) -> None:
        self.ending = ("error", text)
        self.add("error", event_id, text=text, status="error", **fields)

    def drain(self) -> Iterator[Entry]:
        """Read the feed to its end, and yield each event once it is no longer held back."""
        unweighed = 0
        for size in self.feed:
            if (unweighed := unweighed + size) > _HELD_CHARACTERS:
                unweighed = 0
                yield from self._release(keep=self._affordable())
        self.feed = ()
        yield from self._release(keep=0)

    def _affordable(self) -> int:
        size = 0
        for number, entry in enumerate(reversed(self._held)):
            if (size := size + entry.event.size()) > _HELD_CHARACTERS and number >= _FEWEST_HELD:
                return number
        return len(self._held)

    def _release(self, keep: int) -> Iterator[Entry]:
        while len(self._held) > keep:
            entry = self._held.popleft()
            key = entry.event.event_id
            if entry.event.kind == "model_call":
                self._steps.pop(key, None)
            elif (calls := self._calls.get(key)) and calls[0] is entry:
                del calls[0]
                if not calls:
                    del self._calls[key]
            yield entry


def is_unanswered(call: Event) -> bool:
    """Whether a call still lacks its result. One that was cancelled has a result, though it is `unfinished` too."""
    return call.status == "unfinished" and call.output is None
