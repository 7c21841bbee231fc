"""The `Format` interface that each log format implements, and the types that it works with."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from recorder.formats.logfile import LogFile
from recorder.normalize.problems import Problems
from tracestore.model.events import Trace


class SessionInfo(NamedTuple):
    """A session that a quick look at a file found. The import cache keeps it while the file is unchanged.

    What shares a `session` or one of its `links`, in one format, is read together. The `stamp` changes with the
    content, and is needed only where a file holds many sessions that change one by one.
    `cwd_hash` is the `folder_hash` of the `cwd`, for a log that may have nothing more.
    """

    session: str = ""
    links: Sequence[str] = ()
    cwd: str | None = None
    stamp: str | None = None
    cwd_hash: str | None = None


def folder_hash(folder: str) -> str:
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()


class Log(NamedTuple):
    """One session in one file."""

    path: Path
    found: SessionInfo


@dataclass
class ImportContext:
    """The state of one import, which every format's reader is given.

    `query_store` queries the store as it was before this import. `earlier` are the ids that the same files gave before.
    """

    problems: Problems = field(default_factory=Problems)
    unknown: Counter[str] = field(default_factory=Counter)
    open: Callable[[Path], LogFile] = LogFile
    query_store: Callable[..., list[tuple[Any, ...]]] = lambda *_: []
    earlier: set[str] = field(default_factory=set)
    _claims: dict[str, tuple[str, str]] = field(default_factory=dict)

    def claim(self, trace_id: str, place: str, content_hash: str) -> bool:
        """Claim an exported trace's id for `place`, and return whether that was the first to do so.

        An export replaces the stored copy, so two of one id would take turns at every import.
        """
        first_place, first_hash = self._claims.setdefault(trace_id, (place, content_hash))
        if first_hash != content_hash:
            self.problems.append(f"{place}: the id '{trace_id}' is taken by {first_place}. Import only one of the two.")
        return first_place == place


class Format(NamedTuple):
    """A log format: the functions that recognise its files and read them.

    `survey` gives None for a file of another format, and an empty list for one of this format that holds no session.
    `read` turns logs that belong together into traces.
    `links` finds the links that need a scan of the whole file, and is not run on the files of other projects.
    `companions` are the other files of a session, for when only its main one is named.
    """

    name: str
    survey: Callable[[LogFile], list[SessionInfo] | None]
    read: Callable[[list[Log], ImportContext], Iterator[Trace]]
    links: Callable[[LogFile], Iterable[str]] | None = None
    companions: Callable[[Path], Iterable[Path]] = lambda _: ()
