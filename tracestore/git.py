"""The few things that are asked of git, which is optional."""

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
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=detached_environment(), stdin=subprocess.DEVNULL, capture_output=True
        )
    except (OSError, ValueError):
        return None
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None
