"""The project that a folder belongs to, by a name that is the same on each teammate's machine."""

import re

_SCRATCH = {"(cases)": re.compile(r"/trace-[^/]+/project$"), "(tests)": re.compile(r"/pytest-of-[^/]+/")}
# Where worktrees are kept: in a folder of Codex's, in one named after the project, in the project, or beside it.
_WORKTREES = [
    re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)"),
    re.compile(r"/([^/]+)/\.(?:claude/)?worktrees/"),
    re.compile(r"/worktrees/([^/]+)/[^/]"),
    re.compile(r"/([^/]+)[/.-]worktrees/"),
]


def project_name(root: str) -> str:
    """The name of the folder `root`, or for a git worktree that of its project. Scratch folders share a name."""
    path = root.replace("\\", "/").rstrip("/")
    if scratch := next((name for name, pattern in _SCRATCH.items() if pattern.search(path)), None):
        return scratch
    found = next(filter(None, (pattern.search(path) for pattern in _WORKTREES)), None)
    return found[1] if found else path.rpartition("/")[2] or root
