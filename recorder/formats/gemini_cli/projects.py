"""The folder that a session worked in, of which its log has only the hash."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from recorder.formats.base import folder_hash
from recorder.formats.logfile import LogFile
from recorder.normalize import jsontext
from recorder.normalize.jsontext import as_object

_PATH = re.compile(rb'(?<=[" @])(?:/\w|[A-Za-z]:\\\\)(?:[^"\\]|\\\\){1,300}')
_NAME_END = re.compile(r"[/\\ :]|\.?$")
_MOST_PATHS = 500


def project_folder(file: LogFile, project_hash: str) -> str | None:
    """The folder that Gemini CLI noted for the log's project, or else one with that hash which the log mentions."""
    known: dict[str, object] = {}
    if store := next((folder.parent for folder in file.path.absolute().parents[:2] if folder.name == "chats"), None):
        if noted := _text(store / ".project_root"):
            return noted
        with suppress(ValueError):
            known = as_object(as_object(jsontext.loads(_text(store.parent.parent / "projects.json"))).get("projects"))
        if named := next((folder for folder, name in known.items() if name == store.name), None):
            return named
    return next((folder for folder in chain(known, _mentioned(file)) if folder_hash(folder) == project_hash), None)


def _mentioned(file: LogFile) -> Iterator[str]:
    """Each beginning of an absolute path in the file that could be a folder."""
    for found in islice(file.matches(_PATH, b""), _MOST_PATHS):
        path = found[0].decode(errors="replace").replace("\\\\", "\\")
        yield from (path[: end.start()] for end in _NAME_END.finditer(path))


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else ""
    return ""
