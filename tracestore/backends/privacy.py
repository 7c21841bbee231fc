"""The guard that keeps people's own sessions out of a store that is shared, through git or in a bucket."""

from pathlib import Path

from tracestore.errors import InputError
from tracestore.git.repository import git, top_of


def _is_tracked(store: Path) -> bool:
    """Whether git tracks the store, or would track a new file in it.

    False for a store that does not exist yet, since it is made with a `.gitignore`.
    """
    if not store.is_dir() or not top_of(store):
        return False
    return bool(git(store, "ls-files", "--", "*.parquet")) or git(store, "check-ignore", "-q", "new.parquet") is None


def how_shared(store: Path | str) -> str | None:
    """A clause that says how the store is shared, or None if it is private."""
    if isinstance(store, str):
        return f"Others may read the store {store}"
    return f"git tracks the store {store}" if _is_tracked(store) else None


def refuse_shared(store: Path | str) -> None:
    if shared := how_shared(store):
        raise InputError(
            f"{shared}, and your own sessions are private.",
            "Give them another, such as --store ~/traces, or name this one with --store if you mean to share them.",
        )
