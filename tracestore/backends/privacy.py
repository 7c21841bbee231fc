"""What git sees of a store. A person's own sessions go into the part that it ignores, unless they name the store."""

import os
from pathlib import Path

from tracestore.backends.base import Backend, is_private
from tracestore.backends.local import LocalBackend
from tracestore.errors import InputError
from tracestore.git.repository import git, top_of
from tracestore.userfiles.textfile import write_text

# Only a recording in progress stays out.
_GIT_FILES = {".gitignore": "*.journal\n*.partial\n", ".gitattributes": "*.parquet binary\n*.answers binary\n"}


def open_to_git(store: Path) -> dict[Path, bool]:
    """Make a store ready to commit, unless that would show git any trace that it ignores now.

    Return for each file that this takes whether it was written.
    """
    written = {}
    for name, text in _GIT_FILES.items():
        written[store / name] = is_new = not os.path.lexists(store / name) or _hides_nothing(store / name)
        if is_new:
            write_text(store / name, text)
    return written


def is_tracked(store: Path | str) -> bool:
    """Whether git tracks the store, or would track a new file in it.

    False for a store that does not exist yet, since it is made with a `.gitignore`.
    """
    if not isinstance(store, Path) or not store.is_dir() or not top_of(store):
        return False
    return bool(git(store, "ls-files", "--", "*.parquet")) or git(store, "check-ignore", "-q", "new.parquet") is None


def for_own_sessions(backend: Backend) -> Backend:
    """The private part of a store. It is an error if there is none."""
    if not backend.private_folder:
        raise InputError(
            f"Others may read the store {backend.path}, and your own sessions are private.",
            "Give them another, such as --store ~/traces, or name this one with --store if you mean to share them.",
        )
    return backend.part(private=True)


def _hides_nothing(path: Path) -> bool:
    """Whether a file is the `.gitignore` that a store was made with, and only the private part has traces yet."""
    if path.name != ".gitignore" or not path.is_file() or path.read_bytes() != b"*\n":
        return False
    store = LocalBackend(path.parent)
    return all(is_private(store, file) for file in store.files())
