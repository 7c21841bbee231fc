"""Where a project's settings are, and where people put them by mistake."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from tracestore.errors import InputError
from tracestore.userfiles.folders import contents
from tracestore.userfiles.spelling import is_like
from tracestore.userfiles.yamlfile import YAML, is_meant_as

SETTINGS_FILE = "evals/trace.yaml"
_OTHER_NAMES = ("config", "settings")  # in `evals/`; elsewhere they are other programs'
_BACKUP = re.compile(r"(?i)(~|[._-](bak|backup|old|orig|example|sample|swp)\b.*)$")


def is_settings(path: Path) -> bool:
    return path.parent.name == "evals" and path.stem.lower() == "trace" and path.suffix.lower() in YAML


def settings_in(root: Path) -> Path | None:
    """The settings' file of the project at `root`, if it has one."""
    files = list(filter(is_settings, contents(root / "evals")))
    if len(files) > 1:
        raise InputError(f"There are settings in both {files[0]} and {files[1].name}.", "Merge them into one file.")
    return next(iter(files), None)


def is_root(folder: Path) -> bool:
    # Codex's sandbox puts an empty `.git` into `/tmp`, which like any folder for all users has the sticky bit.
    is_repository = os.path.exists(folder / ".git") and not folder.stat().st_mode & stat.S_ISVTX
    return is_repository or any(map(is_settings, _listed(folder / "evals")))


def refuse_misplaced(folder: Path, root: Path, model: type[BaseModel]) -> None:
    """Refuse a file in or near `folder` that is named like the settings and has their keys, yet is not read."""
    near = [path for path in _listed(folder) if is_like(path.name, "evals")]
    inner = [parent / name for parent in near for name in ("config", "rules", "cases")]
    for parent in (folder, *near, *inner):
        for path in _listed(parent):
            word = re.split(r"[._-]", path.name.lstrip("."))[0].lower()
            is_named = is_like(word, "trace") or word in ("tracerc", "tracestore", *_OTHER_NAMES * (parent in near))
            if is_named and not _BACKUP.search(path.name) and _is_unread(path, root) and is_meant_as(model, path):
                remedy = f"Put them in {root / SETTINGS_FILE}, or if they are not meant for it, rename the file."
                raise InputError(f"{path} holds settings, but none are read from there.", remedy)


def _is_unread(path: Path, root: Path) -> bool:
    # The same file may have two paths, through a link or on a disk that ignores letter case.
    settings = settings_in(root)
    return path.is_file() and not (settings and settings.exists() and settings.samefile(path))


def _listed(folder: Path) -> list[Path]:
    with suppress(PermissionError):  # a folder above the project may be another's
        return contents(folder)
    return []
