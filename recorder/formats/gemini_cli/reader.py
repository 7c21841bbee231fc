"""The reader of Gemini CLI's logs: which files make a session, and which call started each subagent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.gemini_cli.history import ChatHistory, is_header
from recorder.formats.gemini_cli.messages import SOURCE, ChatSession
from recorder.formats.gemini_cli.projects import project_folder
from recorder.formats.logfile import LogFile
from recorder.normalize.content import objects, text_of
from recorder.normalize.ids import UUID
from recorder.normalize.jsontext import as_object, as_text
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import Event, Json, Trace


@dataclass
class _Family:
    """A top-level session and its subagents, by id, with the folder that they worked in."""

    main: ChatHistory = field(default_factory=ChatHistory)
    subagents: dict[str, ChatHistory] = field(default_factory=dict)
    root: str | None = None


def survey(file: LogFile) -> list[SessionInfo] | None:
    if not (header := _header(file)):
        return None
    own, project_hash = as_text(header["sessionId"]) or "", str(header["projectHash"])
    folder = file.path.absolute().parent
    is_below_parent = _is_subagent(header) and (folder.parent.name == "chats" or UUID.fullmatch(folder.name))
    session = folder.name if is_below_parent else own
    return [SessionInfo(session, [own], project_folder(file, project_hash), cwd_hash=project_hash)]


def companions(path: Path) -> list[Path]:
    """The other files of the session in `path`, whose names end in the start of its id, and those of its subagents."""
    session = as_text(_header(LogFile(path)).get("sessionId")) or ""
    if not re.fullmatch(r"[\w-]{1,80}", session):
        return []
    patterns = (f"session-*-{session[:8]}.json", f"session-*-{session[:8]}.jsonl", f"{session}/*.jsonl")
    return sorted(other for pattern in patterns for other in path.parent.glob(pattern) if other != path)


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    families: dict[str, _Family] = {}
    files = [(context.open(log.path), log.found) for log in logs]
    for file, found in sorted(files, key=lambda pair: _seniority(pair[0])):
        history = ChatHistory()
        for place, record, _ in file.records(context.problems):
            with context.problems.noting(place):
                if is_header(record):
                    history = _history(record, found, families)
                history.take(record, place)
    for session_id, family in families.items():
        if trace := _trace(session_id, family, context):
            yield trace


def _header(file: LogFile) -> Json:
    return next(filter(is_header, objects(file.opening)), {})


def _is_subagent(header: Json) -> bool:
    return header.get("kind") == "subagent"


def _seniority(file: LogFile) -> tuple[bool, str, bool, int]:
    """A sort key that puts a session before its subagents, and a file before one that continues or repeats it."""
    header = _header(file)
    return _is_subagent(header), str(header.get("startTime")), "messages" not in header, file.path.stat().st_size


def _history(header: Json, found: SessionInfo, families: dict[str, _Family]) -> ChatHistory:
    """The history that the records after `header` belong to."""
    own = as_text(header["sessionId"]) or ""
    top = next(reversed(families), found.session) if _is_subagent(header) else own
    family = families.setdefault(top, _Family())
    if header["projectHash"] == found.cwd_hash:
        family.root = family.root or found.cwd
    if not _is_subagent(header):
        return family.main
    # Older versions give a subagent the id of its parent.
    return family.subagents.setdefault(f"{own}/{header.get('startTime')}" if own == top else own, ChatHistory())


def _trace(session_id: str, family: _Family, context: ImportContext) -> Trace | None:
    top = _filled(ChatSession(session_id, SOURCE, context), family.main, context)
    if top.is_empty and not family.subagents:
        return None
    calls, subagents = list(top.calls.values()), {}
    for child_id, history in family.subagents.items():
        call = _starter(child_id, history, calls)
        child = ChatSession(child_id, call.subagent if call else None, context)
        child.conversation.started_by = call.event_id if call else None
        subagents[child_id] = _filled(child, history, context).conversation
        calls = [each for each in calls if each is not call] + list(child.calls.values())
    trace = Trace(session_id, SOURCE, root=family.root, cwd=family.root, blind_spots=["permissions"])
    trace.title = as_text(family.main.header.get("summary"))
    return join_subagents(trace, top.conversation, subagents)


def _filled(session: ChatSession, history: ChatHistory, context: ImportContext) -> ChatSession:
    for message in history.messages():
        with context.problems.noting(message.place):
            session.take(message)
    return session


def _starter(child_id: str, history: ChatHistory, calls: list[Event]) -> Event | None:
    """The call that names a subagent, or else the first that names none and whose request is in its prompt."""
    prompt = next((text_of(message.record.get("content")) for message in history.messages()), "")
    named = {as_text(as_object(call.extra).get("agentId")): call for call in calls}
    tasks = (call for call in calls if call.tool == "task" and call.status != "denied")
    unnamed = (call for call in tasks if "agentId" not in as_object(call.extra))
    return named.get(child_id) or next((call for call in unnamed if _request(call) in prompt), None)


def _request(call: Event) -> str:
    """What a subagent was asked. Each older one is a tool with its own name for that."""
    args = call.args or {}
    return as_text(args.get("prompt")) or max((str(value) for value in args.values()), key=len, default="")


FORMAT = Format(SOURCE, survey, read, companions=companions)
