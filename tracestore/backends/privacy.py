"""Where a person's own sessions go: into the part of a store that git ignores, unless they name the store."""

from pathlib import Path

from tracestore.backends.base import Backend
from tracestore.errors import InputError
from tracestore.git.repository import git, top_of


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
