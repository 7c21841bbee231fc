"""The bounds of a replay: where on this machine its recorded calls may write."""

import glob
import os
import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from recorder.proxy.masks import Places
from tracestore.shell.targets import Target

_DEVICES = re.compile(r"/dev/(?:null|zero|tty|std(?:in|out|err)|fd/\d+)|/proc/self/fd/\d+")
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")
_PROJECTS = ("cwd", "project", "original", "root")
_GIVEN = ("own", "tmp", "basetemp")
_MOST_MATCHES = 10_000


class Bounds:
    """The folder that a replay runs in, and the temporary folders.

    A project or a home can itself lie in a temporary folder. The entry there that holds it is then no scratch space.
    """

    def __init__(self, recorded: Places, live: Places) -> None:
        self.folder = _real(live.get("cwd") or live.get("project") or ".")
        self._given = [_real(live[name]) for name in _GIVEN if name in live]
        self._home = live.get("home") or os.path.expanduser("~")
        self._projects = {_real(places[name]) for places in (recorded, live) for name in _PROJECTS if name in places}
        self._temporary = {_real(folder) for folder in (*_TEMPORARY, tempfile.gettempdir())}
        owned = [*self._projects, self.folder, _real(self._home)]
        self._owned = {self._entry(path) or path for path in owned} - self._temporary
        self._links: dict[Path, Path] = {}  # those that calls are about to make

    def breach(self, target: Target) -> Path | None:
        """The path out of bounds that a target leads to, if there is one."""
        if _DEVICES.fullmatch(target.path) or target.role == "script":
            return None
        if target.role == "link":
            link = self.resolved(target.path, follow=False)
            link = link / Path(target.text).name if link.is_dir() and not link.is_symlink() else link
            self._links[link] = self.resolved(os.path.join(link.parent, self._with_home(target.text)))
            return None
        return next((path for path in self._paths(target) if self._is_breach(path, target)), None)

    def holds(self, path: Path) -> bool:
        """Whether a path lies in the folder, or in one that the agent was given for files of its own."""
        return any(map(path.is_relative_to, [self.folder, *self._given]))

    def is_in_project(self, path: Path) -> bool:
        """Whether a path lies in one of the project's folders, of this run or the recorded one."""
        return any(map(path.is_relative_to, self._projects))

    def resolved(self, path: str, *, follow: bool = True) -> Path:
        """The real place of `path`. Without `follow`, a link at its end is left as it is."""
        parent, name = os.path.split(os.path.join(self.folder, self._with_home(path)))
        real = _real(parent) / name if not follow and name not in ("", ".", "..") else _real(os.path.join(parent, name))
        for link, leads_to in self._links.items():
            if real.is_relative_to(link) and (follow or real != link):
                return _real(leads_to / real.relative_to(link))
        return real

    def _paths(self, target: Target) -> Iterator[Path]:
        # What `find` comes upon is judged by the folder that it searches.
        path, is_search, _ = self._with_home(target.path).partition("**")
        follow = target.role != "delete" or bool(is_search)  # `rm` removes a link, and not what it leads to
        for each in (path, *(islice(glob.iglob(path), _MOST_MATCHES) if "\0" not in path else ())):
            yield self.resolved(each, follow=follow)

    def _is_breach(self, path: Path, target: Target) -> bool:
        if self.holds(path):
            return False
        if target.role == "given":
            return self.is_in_project(path) and not self._is_scratch(path)
        if target.role == "guess" and not (len(path.parts) > 1 and os.path.exists(Path(*path.parts[:2]))):
            return False  # such as a URL's path, or a pattern between slashes
        if path in self._temporary:
            return target.role == "delete" or "**" in target.path
        return not self._is_scratch(path)

    def _is_scratch(self, path: Path) -> bool:
        entry = self._entry(path)
        return entry is not None and not any(owned.is_relative_to(entry) for owned in self._owned | self._temporary)

    def _entry(self, path: Path) -> Path | None:
        """The entry of the nearest temporary folder that holds `path`."""
        return next((each for each in (path, *path.parents) if each.parent in self._temporary), None)

    def _with_home(self, path: str) -> str:
        return self._home + path[1:] if path == "~" or path.startswith("~/") else os.path.expanduser(path)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(str(path).replace("\0", "").encode(errors="replace").decode()))
