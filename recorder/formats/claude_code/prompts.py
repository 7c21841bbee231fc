"""What the person types in a Claude Code transcript, where its meaning hangs on the lines around it."""

from datetime import datetime

from recorder.formats.claude_code.branches import Branches
from recorder.formats.claude_code.queue import MessageQueue
from recorder.normalize.content import block_text, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_text
from recorder.normalize.user_text import Piece, mentioned, pieces
from tracestore.model.events import Event, Json

_CLEAR = Piece("command", "/clear")


class Prompts:
    """The person's side of the top-level session `top`: prompts, messages typed mid-turn, and rewinds."""

    def __init__(self, top: Conversation) -> None:
        self.queue = MessageQueue()
        self.branches = Branches()
        self._top = top
        self._plan_exit: list[Event] = []  # a plan that was just rejected without a word, and the interruption after it

    def add(self, line: Json, content: list[Json], extra: Json | None) -> list[Event]:
        """Add a line that the person may have typed, after what led to it. Returns the events of the line itself."""
        top, uuid, plan = self._top, as_text(line.get("uuid")), as_text(line.get("planContent"))
        found = [piece for block in content for piece in pieces(block_text(block), plan)]
        roles = {piece.role for piece in found}
        opens_turn = not roles.isdisjoint(("typed", "order", "plan"))
        self.queue.logged("\n".join(piece.text for piece in found), opens_turn=opens_turn)
        self._add_queued(top.now)
        if "plan" in roles:
            self._doubt_rejection()
        if "plan" in roles or _CLEAR in found:
            self.branches = Branches()  # a new chain begins, though nothing is taken back
        if opens_turn and (first := self.branches.taken_back(line)):
            top.rewind(first, uuid and f"{uuid}/rewind")
        # Early versions attach a file that is mentioned, and do not log that.
        added = top.add_user_message(content, uuid, plan, extra=extra, files=mentioned(text_of(content)))
        if opens_turn:
            self.branches.add(line, added[0])
        is_echo = len(self._plan_exit) == 1 and roles == {"interruption"}
        self._plan_exit = [*self._plan_exit, added[0]] if is_echo else []
        return added

    def note_stopped_plan(self, call: Event) -> None:
        self._plan_exit = [call]

    def before_step(self) -> None:
        """Add the messages that the model call which begins now was given."""
        self._add_queued(self._top.now)
        self._plan_exit = []

    def finish(self) -> None:
        self._add_queued(None)
        self._doubt_rejection()

    def _add_queued(self, until: datetime | None) -> None:
        top, now = self._top, self._top.now
        for message in self.queue.given_by(until):
            top.now, top.expanding = message.given or now, None
            top.add_user_message(message.text, message.id, files=mentioned(message.text))
        top.now = now

    def _doubt_rejection(self) -> None:
        """Leave open what became of a plan whose rejection, without a word, is the last thing in its context.

        That and an interruption are also what is logged when the person accepts a plan and clears the context.
        """
        if len(self._plan_exit) == 2:
            call, interruption = self._plan_exit
            call.status, call.reply = "unknown", None
            interruption.kind, interruption.text = "other", "left plan mode"
