"""Claude Code's transcripts: which files make a session, and which of two sessions is the fork."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from recorder import jsontext
from recorder.formats.base import Format, Found, Log, Reading
from recorder.formats.claude_code.lines import BOOKKEEPING, SOURCE, Transcript
from recorder.formats.content import objects, text_of
from recorder.formats.logfile import LONGEST_RECORD, LogFile
from recorder.jsontext import as_object, as_text
from tracestore.events import Json, Trace

_LINE_TYPES = {"user", "assistant", "system", "attachment", "cost-state", *BOOKKEEPING}
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OWN_UUID = re.compile(rb'"uuid": ?"([^"]{1,80})"')
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
_SESSION_ID = re.compile(rb'"sessionId": ?"([^"]{1,80})"')
_SPILLED_NAME = re.compile(r"saved to: [^\n]*[/\\]tool-results[/\\]([\w-][\w.-]*)")


def survey(file: LogFile) -> list[Found] | None:
    lines = [line for line in objects(file.opening) if str(line.get("type")) in _LINE_TYPES]
    if not any("sessionId" in line or "leafUuid" in line or "snapshot" in line for line in lines):
        return None
    if file.suffix == ".record":  # the log of its own model calls, such as a compaction
        return []
    named = (found[1].decode() for found in file.matches(_SESSION_ID, b'"sessionId"'))
    session, stem = next(named, None), _stem(file.path)
    if session is None:
        return []
    if _UUID.fullmatch(stem) and stem != session and stem in named:
        session = stem  # a session that was resumed begins with the lines of the earlier one
    first = next((line["uuid"] for line in lines if line["type"] == "user" and "uuid" in line), None)
    links = [str(first)] if first and not _is_subagents(file) else []
    cwd = next((jsontext.loads(found[1]) for found in file.matches(_CWD, b'"cwd"')), None)
    return [Found(session, links, cwd)]


def compactions(file: LogFile) -> list[str]:
    """A fork of a compacted session begins at one of these lines."""
    return [found[1].decode() for found in file.matches(_OWN_UUID, b'"compact_boundary"')]


def companions(transcript: Path) -> list[Path]:
    """The folder that holds its subagents' transcripts."""
    folder = transcript.with_name(_stem(transcript)) / "subagents"
    return [folder] if folder.is_dir() else []


def read(logs: list[Log], reading: Reading) -> Iterator[Trace]:
    sessions: dict[str, list[LogFile]] = defaultdict(list)
    for log in logs:
        sessions[log.found.session].append(reading.open(log.path))
    stored = reading.counted_by(link for log in logs for link in log.found.links)
    counted = {event_id for owner, ids in stored.items() if owner not in sessions for event_id in ids}
    costs: dict[str, float] = {}

    def seniority(session: str) -> tuple[str, bool, int]:
        """A fork names no original. It opens with a line of its own, or is at first the longer of the two."""
        own = [file for file in sessions[session] if not _is_subagents(file)] or sessions[session]
        return min(map(_first_time, own)), session not in stored, sum(file.path.stat().st_size for file in own)

    for session in sorted(sessions, key=seniority):
        transcript = _transcript(session, sorted(sessions[session], key=_first_time), reading, costs)
        if trace := transcript.woven(counted if counted or len(logs) > 1 else None):
            yield trace


def _transcript(session: str, files: list[LogFile], reading: Reading, costs: dict[str, float]) -> Transcript:
    transcript = Transcript(session, reading, costs, lambda preview: _spilled(preview, session, files))
    for file in files:
        into = transcript.top
        if _is_subagents(file):
            first, meta = _first_message(file), _meta(file.path)
            into = transcript.subagent(str(first["agentId"]))
            into.started_by = into.started_by or as_text(meta.get("toolUseId"))
            into.agent = into.agent or as_text(meta.get("agentType"))
            into.brief = text_of(as_object(first.get("message")).get("content"))
        into.feed = chain(into.feed, transcript.feed(file.records(reading.problems), into))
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
    """Only the file's name is taken from the log, which must not be able to point at any other file."""
    named = _SPILLED_NAME.search(preview[:2000])
    for file in files if named and re.fullmatch(r"[\w-]+", session) else ():
        spill = file.path.parent.resolve() / session / "tool-results" / (named[1] if named else "")
        with suppress(OSError):
            if spill.resolve() == spill and spill.is_file() and spill.stat().st_size <= LONGEST_RECORD // 8:
                return spill.read_bytes().decode(errors="replace")
    return None


FORMAT = Format(SOURCE, survey, read, compactions)
