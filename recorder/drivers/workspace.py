"""The folder that an agent works in, as a rule a fresh copy of the project, and what the agent changed there."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pathspec import GitIgnoreSpec

from recorder.drivers.scratch_folder import ScratchFolder
from tracestore.config.project import SETTINGS_FILE
from tracestore.errors import InputError
from tracestore.git.repository import git

_DEPENDENCY_FOLDERS = (
    *("node_modules", "bower_components", ".pnpm-store", ".next", ".gradle", ".terraform", "Pods"),
    *(".venv", ".tox", ".nox", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
)
# Virtual environments and build caches, such as Cargo's `target`, say what they are, whatever their name.
_DEPENDENCY_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")
_LARGEST_TEXT = 1 << 20
_ALL_TEXT = 32 << 20
_MOST_LISTED = 20_000

_Entry = tuple[str, os.DirEntry[str]]


class Change(NamedTuple):
    """What became of one file. `text` is missing if it is binary or too large."""

    path: str
    what: Literal["added", "modified", "deleted", "unchanged"]
    size: int | None = None
    sha256: str | None = None
    link: str | None = None
    text: str | None = None


class FileListing(NamedTuple):
    """The paths in a workspace. A folder's ends with `/`, and what lies in the `unlisted` ones is not known."""

    paths: list[str]
    unlisted: list[str]


class _State(NamedTuple):
    stamp: tuple[int, ...]
    digest: str


class Workspace:
    """An agent's working folder at `path`: a copy of `source`, or `source` itself.

    The cases' scratch folder is empty on the way in. In `source` itself, it is as it was on the way out.
    """

    def __init__(self, source: Path, path: Path, exclude: Sequence[str], left_out: Sequence[Path]) -> None:
        if not source.is_dir():
            raise InputError(f"The project folder {source} does not exist.", f"Correct `project` in {SETTINGS_FILE}.")
        self.path = path
        self._source = source
        self._excluded = GitIgnoreSpec.from_lines([".env*", *(f"{name}/" for name in _DEPENDENCY_FOLDERS), *exclude])
        self._scratch_folder = ScratchFolder(path, left_out)
        self._never_copied = {*left_out, path.parent, self._scratch_folder.aside}
        self._first_folders: set[str] = set()
        self._before: dict[str, _State] = {}

    def __enter__(self) -> Self:
        if self.path == self._source:
            self._scratch_folder.set_aside()
        else:
            self._copy()
            self._scratch_folder.empty()
        return self

    def __exit__(self, *_: object) -> None:
        if self.path == self._source:
            self._scratch_folder.restore()

    def counterpart(self, file: Path) -> Path:
        """Return the workspace's copy of the project's `file`, or `file` if there is none."""
        here = self.path / file.relative_to(self._source) if file.is_relative_to(self._source) else file
        return here if here.exists() else file

    def _copy(self) -> None:
        try:
            self.path.mkdir()
            for name, entry in self._walk(self._source):
                if entry.is_symlink() and not self._excluded.match_file(name):
                    (self.path / name).symlink_to(self._link_target(Path(entry.path)))
                elif entry.is_dir(follow_symlinks=False):
                    (self.path / name).mkdir()
                elif entry.is_file() and not self._excluded.match_file(name):
                    shutil.copy2(entry.path, self.path / name)
        except OSError as error:
            cause = f"Cannot copy {error.filename or self._source}: {error.strerror}."
            raise InputError(cause, f"Leave it out with `exclude` in {SETTINGS_FILE}, or free some space.") from error
        # Without a repository of its own, an agent may take `/` for the project's root.
        if git(self.path, "init", "--quiet", "--template=", "--initial-branch=main") is not None:
            for key, value in (("user.name", "trace"), ("user.email", "trace@localhost"), ("commit.gpgsign", "false")):
                git(self.path, "config", key, value)
            git(self.path, "add", "--all")
            git(self.path, "-c", f"core.hooksPath={os.devnull}", "commit", "--quiet", "--allow-empty", "-m", "Start")

    def mark(self) -> None:
        """Note the state of the files, from which changes are counted."""
        entries = list(self._walk(self.path))
        self._first_folders = {name for name, entry in entries if entry.is_dir(follow_symlinks=False)}
        self._before = self._states(entries)

    def survey(self, checked: Sequence[str] = ()) -> tuple[list[Change], FileListing]:
        """Return the changes since `mark`, and all paths.

        It compares the file system, since git would miss what is written into ignored folders.
        Files that fit a `checked` pattern are among the changes even if they are unchanged.
        """
        unlisted: list[str] = []
        entries = list(self._walk(self.path, skipped=unlisted)) if self.path.is_dir() else []
        paths = [_printable(name) + "/" * entry.is_dir(follow_symlinks=False) for name, entry in entries]
        unlisted = [f"{_printable(name)}/" for name in unlisted]
        listing = FileListing(paths + unlisted, unlisted) if len(paths) <= _MOST_LISTED else FileListing([], [""])
        return self._changes(self._states(entries), checked), listing

    def _changes(self, after: dict[str, _State], checked: Sequence[str]) -> list[Change]:
        before = self._before
        changes = [Change(name, "deleted") for name in before.keys() - after.keys()]
        listed = [name for name in after if name not in before or before[name].digest != after[name].digest]
        listed += (name for pattern in checked for name in after if re.search(pattern, name))
        room = _ALL_TEXT
        for name in dict.fromkeys(listed):
            changes.append(self._describe(name, after[name], min(room, _LARGEST_TEXT)))
            room -= len(changes[-1].text or "")
        return sorted(change._replace(path=_printable(change.path)) for change in changes)

    def _walk(self, top: Path, prefix: str = "", skipped: list[str] | None = None) -> Iterator[_Entry]:
        with os.scandir(top / prefix) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name = prefix + entry.name
            if entry.name == ".git" or Path(entry.path) in self._never_copied:
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield name, entry
            elif not self._is_left_out(name, entry.path):
                yield name, entry
                if top != self.path or os.access(entry.path, os.R_OK | os.X_OK):  # an agent may lock a folder
                    yield from self._walk(top, f"{name}/", skipped)
            elif skipped is not None:
                skipped.append(name)

    def _is_left_out(self, name: str, folder: str) -> bool:
        by_pattern = self._excluded.check_file(f"{name}/").include
        if by_pattern is not None:
            return by_pattern
        if name in self._first_folders:  # else a marker that the agent adds would make its files look deleted
            return False
        return any(os.path.exists(os.path.join(folder, marker)) for marker in _DEPENDENCY_MARKERS)

    def _link_target(self, link: Path) -> str:
        """Return where a link's copy leads: into the copy if it led into the project, else where it did."""
        written = os.readlink(link)
        target = Path(os.path.normpath(link.parent / written))
        if not target.is_relative_to(self._source):
            target = Path(os.path.realpath(target))
        if target.is_relative_to(self._source):
            return os.path.relpath(target, link.parent)
        return str(self._stand_in_for(target) if self._source.is_relative_to(target) else target)

    def _stand_in_for(self, above: Path) -> Path:
        """Return a folder of links that looks like one `above` the project, but holds the copy in its place."""
        stand_in = self.path.with_name("above") / str(len(above.parts))
        if not stand_in.exists():
            stand_in.mkdir(parents=True)
            for entry in above.iterdir():
                leads_to = Path(os.path.realpath(entry))
                if leads_to.is_relative_to(self._source):
                    leads_to = self.path / leads_to.relative_to(self._source)
                elif self._source.is_relative_to(leads_to):
                    leads_to = self._stand_in_for(leads_to)
                (stand_in / entry.name).symlink_to(leads_to)
        return stand_in

    def _states(self, entries: list[_Entry]) -> dict[str, _State]:
        states = {}
        for name, entry in entries:
            try:
                status = entry.stat(follow_symlinks=False)
                stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
                if name in self._before and self._before[name].stamp == stamp:
                    states[name] = self._before[name]
                elif stat.S_ISLNK(status.st_mode):
                    states[name] = _State(stamp, f"link {os.readlink(entry.path)}")
                elif stat.S_ISREG(status.st_mode):
                    with open(entry.path, "rb") as stream:
                        states[name] = _State(stamp, hashlib.file_digest(stream, "sha256").hexdigest())
            except FileNotFoundError:  # a process that the agent left running removed it
                continue
            except PermissionError:
                states[name] = _State((), "unreadable")
        return states

    def _describe(self, name: str, state: _State, room: int) -> Change:
        earlier = self._before.get(name)
        change = Change(name, "added" if not earlier else "unchanged" if earlier.digest == state.digest else "modified")
        if state.digest.startswith("link "):
            return change._replace(link=_printable(state.digest.removeprefix("link ")))
        if not state.stamp:
            return change
        change = change._replace(size=state.stamp[0], sha256=state.digest)
        try:
            text = (self.path / name).read_bytes().decode() if state.stamp[0] <= room else None
        except (OSError, UnicodeDecodeError):
            return change
        return change if text is None or "\0" in text else change._replace(text=text)


def _printable(name: str) -> str:
    """Return a file's name as valid text: it need not be UTF-8."""
    return os.fsencode(name).decode(errors="replace")
