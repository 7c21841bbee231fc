"""`trace import`: finds the logs among some paths, and stores their traces."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from recorder.formats.base import Importer, LogFile, Problems
from recorder.formats.opencode import OpenCodeImporter
from recorder.formats.written import WrittenImporter
from recorder.ingest import ingest
from recorder.recovery import recover
from recorder.redaction import Redactor
from tracestore.cases.casebook import Casebook
from tracestore.events import Trace
from tracestore.folder import Folder
from tracestore.project import Project
from tracestore.writing import Tally

_FORMATS = "OpenCode's database, JSON tree, exports and event streams, and written traces"
_NEVER_OPENED = {"auth.json", "mcp-auth.json", "node_modules", ".git"}
# Beside OpenCode's sessions lie copies of the user's projects.
_OPENCODE_CLUTTER = {"bin", "log", "snapshot", "tool-output", "worktree", "repos"}


@dataclass
class Imported:
    tally: Tally = field(default_factory=Tally)
    problems: Problems = field(default_factory=Problems)
    skipped_files: int = 0


def import_logs(
    paths: Sequence[Path], folder: Folder, project: Project, *, case: Path | None = None, replace: bool = False
) -> Imported:
    result = Imported()
    redactor = Redactor(project.settings.redact, os.environ)
    entry = Casebook(project).case(case) if case else None
    tie = (entry.name, entry.case.prompts_hash) if entry else (None, None)
    importers: list[Importer] = [OpenCodeImporter(result.problems), WrittenImporter(result.problems)]
    for path in dict.fromkeys(paths):
        problems_before = len(result.problems)
        if not _offer(path, importers, result) and len(result.problems) == problems_before:
            result.problems.append(f"{path}: found no session in a known format. `trace import` reads {_FORMATS}.")

    def tied() -> Iterator[Trace]:
        for importer in importers:
            for trace in importer.traces():
                trace.case_path, trace.prompts_hash = tie
                yield trace

    traces = tied()
    first = next(traces, None)
    recover(folder, redactor)
    if first:  # a mistyped path must not leave an empty store behind
        result.tally = ingest(folder, chain([first], traces), redactor, replace=replace)
    elif not result.problems:
        result.problems.append(f"There is no session in {', '.join(map(str, paths))}.")
    return result


def _offer(path: Path, importers: list[Importer], result: Imported) -> bool:
    """Whether any importer took `path`, or anything in it."""
    with result.problems.noting(path):
        if not path.is_dir():
            if path.exists() and not path.is_file():
                result.problems.append(f"{path} is not a regular file. Save the log to a file first.")
                return False
            file = LogFile(path)
            taken = any(importer.take_file(file) for importer in importers)
            result.skipped_files += not taken
            return taken
        if any(importer.take_folder(path) for importer in importers):
            return True
        return sum(_offer(entry, importers, result) for entry in _entries(path)) > 0
    return False


def _entries(folder: Path) -> list[Path]:
    entries = sorted(folder.iterdir())
    holds_opencode_data = any(entry.name == "storage" or entry.match("opencode*.db") for entry in entries)
    ignored = _NEVER_OPENED | _OPENCODE_CLUTTER if holds_opencode_data else _NEVER_OPENED
    # A link to a folder could lead in a circle.
    return [e for e in entries if e.name not in ignored and (e.is_file() or (e.is_dir() and not e.is_symlink()))]
