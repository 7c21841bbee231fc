"""The tree of JSON files in which OpenCode kept its sessions before it had a database."""

import glob
from collections.abc import Iterator
from pathlib import Path

from recorder.formats.opencode.sessions import Session
from recorder.normalize import jsontext
from recorder.normalize.problems import Problems
from tracestore.model.events import Json


class StorageTree:
    """A `storage` folder, read one session at a time."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    @staticmethod
    def is_at(path: Path) -> bool:
        return next(path.glob("session/*/ses_*.json"), None) is not None

    def sessions(self) -> list[tuple[Json, str]]:
        return [(info, self._stamp(info)) for info in self._records(self.path / "session", "*/*.json")]

    def load(self, session: Session) -> None:
        for info in self._records(self.path / "session", f"*/{glob.escape(session.id)}.json"):
            session.put_info(info)
        for info in self._records(self.path / "message" / session.id):
            message = session.message(info["id"])
            message.put_info(info)
            for part in self._records(self.path / "part" / info["id"]):
                message.put_part(part)

    def _stamp(self, info: Json) -> str:
        messages = list((self.path / "message" / info["id"]).glob("*.json"))
        parts = [part for message in messages for part in (self.path / "part" / message.stem).glob("*.json")]
        return f"{info.get('time')} {len(parts)} {sum(file.stat().st_mtime_ns for file in [*messages, *parts])}"

    def _records(self, folder: Path, pattern: str = "*.json") -> Iterator[Json]:
        for file in sorted(folder.glob(pattern)):
            with self.problems.noting(file):
                yield jsontext.loads(file.read_text(encoding="utf-8-sig", errors="replace")) | {"id": file.stem}
