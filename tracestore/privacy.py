"""Keeps people's own sessions out of a store that is shared through git."""

from pathlib import Path

from tracestore.errors import InputError
from tracestore.git import git, top_of


def is_tracked(store: Path) -> bool:
    """A store that does not exist yet is not, since it is made with a `.gitignore`."""
    if not store.is_dir() or not top_of(store):
        return False
    return bool(git(store, "ls-files", "--", "*.parquet")) or git(store, "check-ignore", "-q", "new.parquet") is None


def refuse_tracked(store: Path) -> None:
    if is_tracked(store):
        raise InputError(
            f"git tracks the store {store}, and your own sessions are private.",
            "Give them another, such as --store ~/traces, or name this one with --store if you mean to share them.",
        )
