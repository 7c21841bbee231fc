"""The discovery of logs: each file's format, and the bundles of logs that must be read together."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from recorder.formats import unsupported
from recorder.formats.base import Format, Log, SessionInfo, folder_hash
from recorder.formats.compression import refuse_oversized
from recorder.formats.logfile import LogFile
from recorder.formats.opencode import reader as opencode
from recorder.formats.registry import FORMATS, READABLE
from recorder.imports import locations
from recorder.imports.cache import ImportCache, Surveyed, signature
from recorder.normalize.gaps import Gap, Gaps
from recorder.normalize.ids import content_id
from recorder.normalize.problems import Problems
from tracestore.errors import InputError


class Bundle(NamedTuple):
    """Logs of one format that must be read together. The `stamp` changes when any of the logs does."""

    format: Format
    logs: list[Log]
    stamp: str
    size: int


@dataclass
class Survey:
    """The log files that an import has found so far, each with its format and sessions."""

    cache: ImportCache
    problems: Problems
    open: Callable[[Path], LogFile]
    gaps: Gaps = field(default_factory=Gaps)
    skipped_files: int = 0
    _files: dict[str, tuple[Path, Surveyed]] = field(default_factory=dict)

    def add_named(self, path: Path) -> None:
        """Add the logs at or below a path that the user named. It is a problem if there is none."""
        before, explained = len(self.problems), defaultdict[Gap, list[str]](list)
        taken = [self._add(file, explained) for file in locations.below(path, self.problems)]
        if path.is_file() and (form := taken[0]):
            for companion in form.companions(path):
                self._add(companion, explained)
        if any(taken):
            self._warn_of(explained)
        else:
            self.problems += (reason.describe(names) for reason, names in explained.items())
        if not any(taken) and len(self.problems) == before:
            name = self.open(path).name
            self.problems.append(f"{name}: found no session in a known format. `trace import` reads {READABLE}.")

    def add_usual(self) -> None:
        """Add the logs in the agents' usual folders."""
        explained = defaultdict[Gap, list[str]](list)
        for path in locations.usual_logs():
            self._add(path, explained)
        self._warn_of(explained)

    def bundles(self, project: Path | None = None) -> list[Bundle]:
        """The logs, grouped into bundles. With a `project`, only those of sessions that worked in it."""
        bundles = []
        here = Path.cwd()
        nearby = {folder_hash(str(folder)): str(folder) for folder in (project or here, here, *here.parents)}
        for name, form in FORMATS.items():
            files = [(path, surveyed) for path, surveyed in self._files.values() if surveyed.format == name]
            logs = [(Log(path, _placed(found, nearby)), known) for path, known in files for found in known.found]
            if project:
                logs = [pair for group in _grouped(logs) if _worked_in(project, group) for pair in group]
            for group in _grouped([(self._linked(each, surveyed, form), surveyed) for each, surveyed in logs]):
                bundles.append(_bundle(form, group))
        return bundles

    def _add(self, path: Path, explained: dict[Gap, list[str]]) -> Format | None:
        key, file, reason = os.path.abspath(path), self.open(path), None
        with self.problems.noting(file.name):
            if path.is_dir():
                surveyed = Surveyed(format="opencode", found=opencode.survey_tree(path, self.problems))
            elif (known := self.cache.files.get(key)) and known.signature == signature(path):
                surveyed = known
            else:
                surveyed = _surveyed(file)
                if reason := None if surveyed.format else unsupported.explain(file):
                    explained[reason].append(file.name)
                else:
                    self.cache.files[key] = surveyed
            self.skipped_files += not (surveyed.found or reason) and key not in self._files
            self._files.setdefault(key, (path, surveyed))
            return FORMATS.get(surveyed.format or "")
        return None

    def _warn_of(self, explained: dict[Gap, list[str]]) -> None:
        for reason, names in explained.items():
            self.gaps.found.setdefault(reason, {}).update(zip(names, names, strict=True))

    def _linked(self, each: Log, surveyed: Surveyed, form: Format) -> Log:
        if not form.links or each.found.stamp:
            return each
        if not surveyed.linked:
            links = sorted({*each.found.links, *form.links(LogFile(each.path))})
            surveyed.found, surveyed.linked = [each.found._replace(links=links)], True
        return Log(each.path, surveyed.found[0])


def _surveyed(file: LogFile) -> Surveyed:
    surveyed = Surveyed(signature=signature(file.path), size=file.path.stat().st_size)  # before it can grow
    refuse_oversized(file.path, file.name)
    for name, form in FORMATS.items():
        if (found := form.survey(file)) is not None:
            surveyed.format, surveyed.found = name, found
            return surveyed
    if file.is_named_as_json and file.opening_problems:
        raise InputError(file.opening_problems[0])
    return surveyed


def _placed(found: SessionInfo, folders: dict[str, str]) -> SessionInfo:
    """`found` with its folder, if it has only a hash of that, and one of the `folders` has this hash."""
    return found._replace(cwd=folders[found.cwd_hash]) if not found.cwd and found.cwd_hash in folders else found


def _grouped(logs: Sequence[tuple[Log, Surveyed]]) -> list[list[tuple[Log, Surveyed]]]:
    """The logs in groups that share a session or a link, directly or through others, in the order given."""
    leaders = list(range(len(logs)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            number = leaders[number]
        return number

    first_with: dict[str, int] = {}
    for number, (each, _) in enumerate(logs):
        for key in filter(None, [each.found.session, *each.found.links]):
            low, high = sorted((leader(number), leader(first_with.setdefault(key, number))))
            leaders[high] = low
    groups = defaultdict(list)
    for number, pair in enumerate(logs):
        groups[leader(number)].append(pair)
    return list(groups.values())


def _worked_in(project: Path, logs: Iterable[tuple[Log, Surveyed]]) -> bool:
    folders = {each.found.cwd for each, _ in logs if each.found.cwd and "\0" not in each.found.cwd}
    return any(os.path.isabs(folder) and Path(os.path.realpath(folder)).is_relative_to(project) for folder in folders)


def _bundle(form: Format, logs: list[tuple[Log, Surveyed]]) -> Bundle:
    size = sum(surveyed.size // len(surveyed.found) or 1 for _, surveyed in logs)  # a database is shared out evenly
    states = sorted((os.path.abspath(each.path), each.found.stamp or surveyed.signature) for each, surveyed in logs)
    stamp = content_id([states, logs[0][0].found.session])
    return Bundle(form, [each for each, _ in logs], stamp, size)
