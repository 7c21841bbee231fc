"""The reader of Claude Code's transcripts: which files make a session, and which of two sessions is the fork."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.claude_code.lines import BOOKKEEPING, RUNNING_COST, SOURCE, ClaudeTranscript
from recorder.formats.logfile import LONGEST_RECORD, LogFile
from recorder.formats.spool import Spool, sections
from recorder.normalize import jsontext
from recorder.normalize.content import objects, text_of
from recorder.normalize.gaps import MISSING_OUTPUT
from recorder.normalize.ids import UUID
from recorder.normalize.jsontext import as_object, as_text
from tracestore.errors import InputError
from tracestore.model.events import Json, Trace

_LINE_TYPES = {"user", "assistant", "system", "attachment", "cost-state", *BOOKKEEPING}
_OWN_UUID = re.compile(rb'"uuid": ?"([^"]{1,80})"')
_COMPACTION = re.compile(rb'"compact_boundary"|"isCompactSummary": ?true')
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
_SESSION_ID = re.compile(rb'"sessionId": ?"([^"]{1,80})"')
_SPILLED_NAME = re.compile(r"saved to: [^\n]*[/\\]tool-results[/\\]([\w-][\w.-]*)")


def survey(file: LogFile) -> list[SessionInfo] | None:
    lines = [line for line in objects(file.opening) if str(line.get("type")) in _LINE_TYPES]
    if not any("sessionId" in line or "leafUuid" in line or "snapshot" in line for line in lines):
        return None
    if "parts" in as_object(_first_message(file).get("message")):  # Qwen Code's lines are alike
        return None
    if file.suffix == ".record":  # the log of its own model calls, such as a compaction
        return []
    named = (found[1].decode(errors="replace") for found in file.matches(_SESSION_ID, b'"sessionId"'))
    session, stem = next(named, None), _stem(file.path)
    if session is None:
        return []
    if UUID.fullmatch(stem) and stem != session and stem in named:
        session = stem  # a session that was resumed begins with the lines of the earlier one
    first = next((line["uuid"] for line in lines if line["type"] == "user" and "uuid" in line), None)
    links = [str(first)] if first and not _is_subagents(file) else []
    cwd = next((jsontext.loads(found[1]) for found in file.matches(_CWD, b'"cwd"')), None)
    return [SessionInfo(session, links, cwd)]


def compactions(file: LogFile) -> list[str]:
    """The ids of a file's compaction lines: each boundary, and the summary that follows it.

    A fork of a compacted session begins at one of these.
    """
    found = (each for each in file.matches(_OWN_UUID, b"ompact") if _COMPACTION.search(each.string))
    return [each[1].decode(errors="replace") for each in found]


def companions(transcript: Path) -> list[Path]:
    """The transcripts of a session's subagents: in its folder, or beside it in early versions."""
    stem = _stem(transcript)
    with suppress(OSError, InputError):
        beside = [file for file in transcript.parent.glob("agent-*.jsonl") if stem.encode() in LogFile(file).head]
        return sorted([*beside, *(transcript.parent / stem).glob("subagents/**/*.jsonl*")])
    return []


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        sessions: dict[str, list[LogFile]] = defaultdict(list)
        for path, found in logs:
            for session, file in _by_session(context.open(path), found.session, spool, context):
                sessions[session].append(file)
        owners = _stored_owners([link for _, found in logs for link in found.links], context)
        query = "SELECT event_id, copied, TRY_CAST(extra ->> $2 AS DOUBLE) FROM events WHERE trace_id = $1"
        stored = [row for owner in owners - sessions.keys() for row in context.query_store(query, owner, RUNNING_COST)]
        counted = {event_id for event_id, copied, _ in stored if event_id and not copied}
        costs = {event_id: cost for event_id, _, cost in stored if cost is not None}

        def seniority(session: str) -> tuple[str, bool, int]:
            """A sort key that puts an original before its forks.

            A fork names no original. It opens with a line of its own, or is at first the longer of the two.
            """
            own = [file for file in sessions[session] if not _is_subagents(file)] or sessions[session]
            return min(map(_first_time, own)), session not in owners, sum(file.path.stat().st_size for file in own)

        for session in sorted(sessions, key=seniority):
            transcript = _transcript(session, sorted(sessions[session], key=_first_time), context, costs)
            if trace := transcript.to_trace(counted if counted or len(logs) + len(sessions) > 2 else None):
                yield trace


def _by_session(file: LogFile, session: str, spool: Spool, context: ImportContext) -> Iterator[tuple[str, LogFile]]:
    """Each session in a file, with its part of the file. There is one, unless someone joined several transcripts."""
    if _stem(file.path) == session or all(
        found[1].decode(errors="replace") == session for found in file.matches(_SESSION_ID, b'"sessionId"')
    ):
        yield session, file
        return

    def owner_of(line: Json) -> str:
        nonlocal session
        session = as_text(line.get("sessionId")) or session
        return f"{session} {line.get('agentId') or ''}"

    for owner, section in sections(file, owner_of, spool, context.problems).items():
        yield owner.rpartition(" ")[0], section


def _stored_owners(links: list[str], context: ImportContext) -> set[str]:
    """The stored traces that count any of these lines as their own."""
    if not links:
        return set()
    context.query_store(f"""
        CREATE TEMP TABLE IF NOT EXISTS openings AS
        SELECT trace_id, split_part(event_id, '/', 1) AS uuid FROM events
        WHERE source = '{SOURCE}' AND depth = 0 AND NOT copied AND kind IN ('message', 'command', 'other')""")
    return {owner for (owner,) in context.query_store("SELECT trace_id FROM openings WHERE uuid IN ?", links)}


def _transcript(
    session: str, files: list[LogFile], context: ImportContext, costs: dict[str, float]
) -> ClaudeTranscript:
    transcript = ClaudeTranscript(session, context, costs, lambda preview: _spilled(preview, session, files))
    for file in files:
        into = transcript.top
        if _is_subagents(file):
            first, meta = _first_message(file), _meta(file.path)
            into = transcript.subagent(str(first["agentId"]))
            into.started_by = into.started_by or as_text(meta.get("toolUseId"))
            into.agent = into.agent or as_text(meta.get("agentType"))
            transcript.workflows[file.path.parent.name].append(into.id)
            into.brief = text_of(as_object(first.get("message")).get("content"))
        into.feed = chain(into.feed, transcript.feed(file.records(context.problems), into))
    return transcript


def _first_message(file: LogFile) -> Json:
    return next((line for line in objects(file.opening) if line.get("type") in ("user", "assistant")), {})


def _is_subagents(file: LogFile) -> bool:
    first = _first_message(file)
    return bool(first.get("isSidechain") and first.get("agentId"))


def _first_time(file: LogFile) -> str:
    return next((str(line["timestamp"]) for line in objects(file.opening) if "timestamp" in line), "")


def _stem(path: Path) -> str:
    return path.name.partition(".")[0] or path.name


def _meta(path: Path) -> Json:
    with suppress(OSError, ValueError):
        return as_object(jsontext.loads(path.with_name(f"{_stem(path)}.meta.json").read_bytes()))
    return {}


def _spilled(preview: str, session: str, files: list[LogFile]) -> str | None:
    """The whole output of a call, from the file that its `preview` names; None if that is missing or too large.

    Only the file's name is taken from the log, which must not be able to point at any other file.
    """
    named = _SPILLED_NAME.search(preview[:2000])
    if named and re.fullmatch(r"[\w-]+", session):
        for spill in (file.path.parent.resolve() / session / "tool-results" / named[1] for file in files):
            with suppress(OSError):
                if spill.resolve() == spill and spill.is_file() and spill.stat().st_size <= LONGEST_RECORD // 8:
                    return spill.read_bytes().decode(errors="replace")
    MISSING_OUTPUT.note(session)
    return None


FORMAT = Format(SOURCE, survey, read, compactions, companions)
