"""An agent's own log files as a session's records, from which its importer builds the trace."""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from recorder.formats.base import Format, ImportContext, Log
from recorder.formats.logfile import LogFile
from recorder.normalize import jsontext
from recorder.normalize.jsontext import as_object, without
from tracestore.cases.script import is_scripted
from tracestore.model.events import Json, Trace

_IN_EVERY_LINE = ("uuid", "parentUuid", "sessionId", "isSidechain", "timestamp", "ordinal", "cwd", "version")


def line_record(file: str, line: object) -> Json:
    """Return the record of a line at the end of the log `file`."""
    return {"type": "log.line", "file": file, "line": line}


class LogTail:
    """The reader of what an agent adds to the files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[Path, tuple[int, bytes]] = {}  # for each file, how far it is read, and the last line

    def records(self) -> Iterator[Json]:
        """Yield what is new. A file that is not JSON Lines is one record."""
        for path in sorted(Path(parent, name) for parent, _, names in os.walk(self._folder) for name in names):
            with suppress(FileNotFoundError):
                yield from self._news(path, path.relative_to(self._folder).as_posix())

    def _news(self, path: Path, name: str) -> Iterator[Json]:
        position, last = self._read.get(path, (0, b""))
        if path.suffix != ".jsonl":
            if path.is_file() and (size := path.stat().st_size) != position:
                self._read[path] = size, b""
                yield {"type": "log.file", "file": name, "text": path.read_bytes().decode(errors="replace")}
            return
        with path.open("rb") as stream:
            stream.seek(position - len(last))
            if stream.read(len(last)) != last:  # the agent has taken a line back
                self._read[path] = stream.seek(0), b""
                yield {"type": "log.file", "file": name, "text": ""}
            for line in iter(stream.readline, b""):
                if not line.endswith(b"\n"):
                    break
                self._read[path] = stream.tell(), line
                with suppress(ValueError):
                    yield line_record(name, jsontext.loads(line))


class CopiedLogs:
    """The `SessionLog` of an agent that keeps log files, which the importer of `log_format` reads."""

    def __init__(self, log_format: Format) -> None:
        self._format = log_format
        self._files: dict[str, list[str]] = defaultdict(list)

    @property
    def names(self) -> list[str]:
        """The files so far."""
        return list(self._files)

    def add(self, record: Json) -> Json:
        if record["type"] == "log.file":
            self._files[record["file"]] = [record["text"]]
        else:
            self._files[record["file"]].append(json.dumps(record["line"]) + "\n")
        return record

    def to_trace(self, session_id: str, exchanges: Sequence[Json]) -> Trace | None:
        with tempfile.TemporaryDirectory(prefix="trace-") as folder:
            # A journal can come from anywhere, and must not name a place outside.
            paths = {Path(folder, os.path.normpath(f"/{name}").lstrip("/")): text for name, text in self._files.items()}
            for path, text in paths.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(text), encoding="utf-8")
            surveyed = ((path, self._format.survey(LogFile(path))) for path in paths if path.suffix == ".jsonl")
            logs = [Log(path, session) for path, sessions in surveyed for session in sessions or ()]
            for trace in self._format.read(logs, ImportContext()):
                trace.read_rest()
                if trace.trace_id == session_id:
                    return _as_recorded(trace)
        return None

    def gist(self, record: Json) -> Json:
        return without(as_object(record.get("line")), *_IN_EVERY_LINE) or {"file": record["file"]}


def _as_recorded(trace: Trace) -> Trace:
    """Return an imported trace with what its recorder knows better.

    It answered every permission prompt. And a script is free, whichever model a subagent names or its program prices.
    """
    trace.blind_spots = [spot for spot in trace.blind_spots if spot != "permissions"]
    if is_scripted(trace.trace_model):
        for event in trace.events:
            event.model, event.cost = event.model and trace.trace_model, None
    return trace
