"""The few git commands that tracestore runs. They give None if git is missing."""

import os
import subprocess
from pathlib import Path

# Set inside a git hook, these would point every command at the user's own repository.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def detached_environment() -> dict[str, str]:
    """This process's environment, less what would tie git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}


def git(folder: Path, *arguments: str) -> str | None:
    """The command's output, or None if it fails or git is missing."""
    output = git_bytes(folder, *arguments)
    return None if output is None else os.fsdecode(output).strip()


def git_bytes(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=detached_environment(), input=given, capture_output=True
        )
    except (OSError, ValueError):
        return None
    return done.stdout if done.returncode == 0 else None


def commit_of(folder: Path, ref: str) -> str | None:
    """The commit that `ref` names, or None.

    It is peeled in a second step, since a suffix would become part of a ref such as `:/text`.
    """
    found = git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", ref)
    return found and git(folder, "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")


def top_of(folder: Path) -> Path | None:
    """The root of the working tree that `folder` lies in."""
    top = git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None
