"""OpenCode's sessions as one trace. The recorder and every importer of OpenCode's formats end here."""

from collections import defaultdict, deque
from dataclasses import dataclass

from recorder.formats.opencode import calls, parts
from recorder.formats.opencode.sessions import NOTE, Message, Notice, Session, Sessions, child_id
from recorder.formats.opencode.tokens import add_tokens
from recorder.normalize.jsontext import as_object, as_text
from tracestore.model.events import MID_TURN, Author, Event, Json, Outcome, Trace


def normalise(trace_id: str, sessions: Sessions) -> Trace:
    """The trace of `sessions`: the top-level one, which may be missing, and those below it."""
    return _Normaliser(trace_id, sessions).run()


@dataclass
class _Place:
    """The place in the trace where a session's messages go."""

    session: Session
    depth: int
    parent_seq: int | None = None


class _Normaliser:
    def __init__(self, trace_id: str, sessions: Sessions) -> None:
        self.trace = Trace(trace_id, "opencode")
        self.sessions = sessions
        self.waiting = {session.id: deque(session.ordered_messages()) for session in sessions.values()}
        self.notices: dict[tuple[str, str | None], list[Notice]] = defaultdict(list)
        for session in sessions.values():
            for notice in session.notices.values():
                known = notice.message_id in session.messages and session.messages[notice.message_id].info
                self.notices[session.id, notice.message_id if known else None].append(notice)
        self.named_by_a_call = {child for session in sessions.values() for child in session.started_children()}
        self.child_missing = False
        # For the last message of each run that was taken back, the first; and where each message's events begin.
        self.rewinds = {id(run[-1]): run[0] for session in sessions.values() for run in session.taken_back()}
        self.starts: dict[int, int] = {}

    def run(self) -> Trace:
        top = self.sessions.get(self.trace.trace_id)
        # Parents start before their children.
        ordered = sorted(self.sessions.values(), key=lambda session: (session is not top, session.start))
        for session in ordered:
            self._add_session(_Place(session, 0 if session is top else 1))
        self._add_facts(ordered[0])
        return self.trace

    def _add_session(self, place: _Place, until: float = float("inf")) -> None:
        session, first = place.session, len(self.trace.events)
        waiting = self.waiting[session.id]
        while waiting and waiting[0].created <= until:
            message = waiting.popleft()
            self._add_strays(place, before=message.created)
            self.starts[id(message)] = len(self.trace.events)
            prompt = session.messages.get(str(message.info.get("parentID")))
            if message.info.get("role") in ("user", NOTE):
                self._add_prompt(place, message)
            elif prompt and parts.is_own_shell_line(prompt) and not any(map(_is_step, message.parts.values())):
                self._add_shell_line(place, message)
            else:
                self._add_reply(place, message)
            self._add_error(place, message)
            self._add_notices(place, message)
            if first_gone := self.rewinds.get(id(message)):
                rewind = Event("rewind", session.id, event_id=f"{first_gone.info.get('id')}/rewind")
                self._add(place, message, rewind).call_seq = self.starts[id(first_gone)]
        if not waiting:
            self._add_notices(place, Message())
        if session.info and (own := [e for e in self.trace.events[first:] if e.session_id == session.id]):
            own[0].extra = (own[0].extra or {}) | {"session": parts.remainder(session.info, "tokens", "cost")}

    def _add_strays(self, place: _Place, before: float) -> None:
        """Add the child sessions that no call names and that began `before` this time."""
        for child in self._unnamed_children(place.session):
            if self.waiting[child.id] and self.waiting[child.id][0].created < before:
                self._add_session(_Place(child, place.depth + 1))

    def _add_prompt(self, place: _Place, message: Message) -> None:
        author: Author = "parent" if place.depth else "human"
        typed, attached, rest = [], [], []
        for part in message.ordered_parts():
            if part.get("type") == "text" and not parts.is_injected(part):
                notes, words = parts.prompt_texts(part) if author == "human" else ([], [str(part.get("text", ""))])
                typed += words
                rest += [part | {"text": "\n".join(notes), "synthetic": True}] if notes else []
            elif part.get("type") == "subtask" and not part.get("command"):
                typed.append(as_text(part.get("prompt")) or "")
            elif part.get("type") == "file":
                attached.append(part)
            else:
                rest.append(part)
        if typed or attached:
            prompt = Event("message", place.session.id, author=author, text="\n".join(typed))
            prompt.event_id = as_text(message.info.get("id"))
            prompt.files = list(filter(None, map(parts.attachment, attached)))
            prompt.extra = parts.remainder(message.info | {"files": attached}, *parts.OF_ANY_MESSAGE)
            self._add(place, message, prompt)
        for part in rest:
            self._add(place, message, parts.part_event(place.session.id, part, author))

    def _add_shell_line(self, place: _Place, message: Message) -> None:
        for part in message.ordered_parts():
            call = parts.part_event(place.session.id, part, "system")
            line = Event("command", call.session_id, ts=call.ts, end_ts=call.end_ts, event_id=call.event_id)
            line.text, line.output = f"!{(call.args or {}).get('command', '')}", call.output
            self._add(place, message, line if call.kind == "tool_call" else call)

    def _add_reply(self, place: _Place, message: Message) -> None:
        session_id, info = place.session.id, message.info
        author: Author = "system" if info.get("summary") is True else "agent"
        steps = _steps(message)
        for step in steps:
            finish = next((part for part in step if part.get("type") == "step-finish"), {})
            usage = finish if len(steps) > 1 else info
            call = self._add(place, message, parts.model_call(session_id, info, usage, is_last=step is steps[-1]))
            if tokens := as_object(usage.get("tokens")):
                add_tokens(call, tokens, info.get("version", place.session.info.get("version")))
            if changed := [part.get("files") for part in step if part.get("type") == "patch"]:
                call.extra = (call.extra or {}) | {"patches": changed}
            for notice in self._take_notices(place, message, "retry"):
                self._add(place, message, parts.notice_event(session_id, notice), call.seq)
            added = [
                self._add_part(place, message, part, author, call.seq)
                for part in step
                if part.get("type") not in parts.BOOKKEEPING
            ]
            for refused in added:
                if words := calls.rejection_words(refused):
                    self._add(place, message, words).call_seq = refused.seq

    def _add_error(self, place: _Place, message: Message) -> None:
        if error := message.info.get("error"):
            # A subagent is aborted with its parent, which tells of it.
            is_stopped, session_id = parts.is_abort(error) and not place.depth, place.session.id
            event = Event("interruption", session_id) if is_stopped else parts.error_event(session_id, error)
            times = as_object(message.info.get("time"))
            self._add(place, message, event).ts = parts.moment(times.get("completed") or message.created)

    def _add_part(self, place: _Place, message: Message, part: Json, author: Author, batch: int) -> Event:
        event = parts.part_event(place.session.id, part, author)
        asked = self._take_notices(place, message, "permission", part.get("callID")) if part.get("callID") else []
        guards = [parts.notice_event(place.session.id, notice) for notice in asked]
        if not any(guard.reply == "reject" for guard in guards):
            guards += filter(None, [calls.rejection(event)])
        call_seq = len(self.trace.events) + len(guards)
        for guard in guards:
            self._add(place, message, guard, batch).call_seq = call_seq
        self._add(place, message, event, batch)
        if event.tool == "task" and not event.copied and (child := self._child_of(place.session, part, event)):
            # A child can be resumed by a later call, which then takes the rest of its messages.
            ended = as_object(as_object(part.get("state")).get("time")).get("end")
            resumed = list(place.session.started_children()).count(child.id) > 1
            self._add_session(_Place(child, place.depth + 1, event.seq), ended if ended and resumed else float("inf"))
        return event

    def _add_notices(self, place: _Place, message: Message) -> None:
        for notice in self.notices.pop((place.session.id, message.info.get("id")), []):
            told_already = notice.kind == "error" and any(
                notice.data == other.info.get("error") for other in place.session.messages.values()
            )
            if not told_already:
                self._add(place, message, parts.notice_event(place.session.id, notice))

    def _add(self, place: _Place, message: Message, event: Event, batch: int | None = None) -> Event:
        info = message.info
        model = as_object(info.get("model")) or info
        event.depth, event.parent_seq = place.depth, place.parent_seq
        event.agent = as_text(info.get("agent") or info.get("mode"))
        event.model = f"{model.get('providerID')}/{model['modelID']}" if model.get("modelID") else None
        # A fork starts with copies of another session's messages, which keep their times.
        event.copied = 0 < message.created < place.session.created
        if event.kind not in ("permission", "retry", "error"):
            event.ts = event.ts or parts.moment(message.created)
        return self.trace.append(event, batch)

    def _take_notices(self, place: _Place, message: Message, kind: str, call_id: object = None) -> list[Notice]:
        notices = self.notices[place.session.id, message.info.get("id")]
        taken = [notice for notice in notices if notice.kind == kind and parts.guarded_call_id(notice.data) == call_id]
        notices[:] = [notice for notice in notices if notice not in taken]
        return taken

    def _child_of(self, parent: Session, part: Json, call: Event) -> Session | None:
        if named := child_id(part):
            self.child_missing |= named not in self.sessions
            return self.sessions.get(named)
        # Older versions forget the child's id when the call fails.
        brief = (call.args or {}).get("prompt")
        for child in self._unnamed_children(parent):
            waiting = self.waiting[child.id]
            texts = (f"\n{part.get('text')}" for part in waiting[0].parts.values()) if waiting else ()
            if brief and any(text.endswith(f"\n{brief}") for text in texts):  # OpenCode 2 puts a line before it
                return child
        return None

    def _unnamed_children(self, parent: Session) -> list[Session]:
        children = (child for child in self.sessions.values() if child.info.get("parentID") == parent.id)
        return sorted(
            (child for child in children if child.id not in self.named_by_a_call), key=lambda child: child.start
        )

    def _add_facts(self, top: Session) -> None:
        trace, messages = self.trace, top.ordered_messages()
        paths = next((as_object(m.info["path"]) for m in messages if m.info.get("path")), {})
        trace.cwd = as_text(top.info.get("directory") or paths.get("cwd"))
        trace.root = trace.cwd if paths.get("root") in (None, "/") else as_text(paths["root"])
        trace.title, trace.source_version = as_text(top.info.get("title")), as_text(top.info.get("version"))
        trace.started_at = parts.moment(top.start[0])
        own = [event for event in trace.events if event.session_id == top.id and event.agent != "compaction"]
        if first := min(own, key=lambda event: (event.copied, event.kind != "model_call"), default=None):
            trace.trace_agent, trace.trace_model = first.agent, first.model
        trace.outcome, trace.outcome_reason = _ending(top)

        trace.blind_spots = ["file_contents"]
        if not all(message.streamed for session in self.sessions.values() for message in session.messages.values()):
            trace.blind_spots.append("permissions")
        if self.child_missing:
            trace.blind_spots.append("subagents")


def _is_step(part: Json) -> bool:
    return part.get("type") == "step-start"


def _steps(message: Message) -> list[list[Json]]:
    """A message's parts, grouped by model call. There is one, except in early versions, where a message is a turn."""
    steps: list[list[Json]] = [[]]
    for part in message.ordered_parts():
        is_edge = part.get("type") in ("step-start", "step-finish")
        if is_edge and any(earlier.get("type") == "step-finish" for earlier in steps[-1]):
            steps.append([])
        steps[-1].append(part)
    return steps


def _ending(session: Session) -> tuple[Outcome, str | None]:
    turns = [m.info for m in session.ordered_messages() if m.info.get("role") != NOTE or m.info.get("error")]
    if not turns:
        return "completed", None
    last = turns[-1]
    errors = [n.data for n in session.notices.values() if n.kind == "error" and n.message_id == last.get("id")]
    answered = last.get("role") == "assistant" and as_object(last.get("time")).get("completed")
    if error := last.get("error") or (errors[-1] if errors and not answered else None):
        return "interrupted" if parts.is_abort(error) else "error", parts.error_text(error)
    return ("completed", None) if answered else ("interrupted", MID_TURN)
