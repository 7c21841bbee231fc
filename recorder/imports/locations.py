"""The places where logs lie: the agents' usual folders, and below the paths that a person names."""

import os
from collections.abc import Iterator
from pathlib import Path

from recorder.formats.opencode.storage import StorageTree
from recorder.normalize.problems import Problems

# Beside the sessions lie logins, settings and copies of the user's projects, so nothing else is looked at.
_CLAUDE_LOGS = ("projects/*/*.jsonl", "projects/*/*/subagents/**/*.jsonl")
_CODEX_LOGS = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")
_GEMINI_LOGS = ("tmp/*/chats/session-*.json", "tmp/*/chats/**/*.jsonl")
_OPENCODE_LOGS = ("opencode*.db", "storage")
_HOMES = {".claude": _CLAUDE_LOGS, ".codex": _CODEX_LOGS, ".gemini": _GEMINI_LOGS}
_OPENCODE_CLUTTER = {"bin", "log", "snapshot", "tool-output", "worktree", "repos", "shell"}
_LOGINS = {"auth.json", "mcp-auth.json", ".credentials.json", "oauth_creds.json", "mcp-oauth-tokens.json"}
_NEVER_OPENED = {*_LOGINS, "node_modules", ".git", ".cache", "tool-results"}


def usual_folders() -> dict[Path, tuple[str, ...]]:
    """The folders in which the agents keep their logs, each with the patterns of its session logs."""

    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or os.path.expanduser(default))

    return {
        folder("XDG_DATA_HOME", "~/.local/share") / "opencode": _OPENCODE_LOGS,
        folder("CLAUDE_CONFIG_DIR", "~/.claude"): _CLAUDE_LOGS,
        folder("CODEX_HOME", "~/.codex"): _CODEX_LOGS,
        folder("GEMINI_CLI_HOME", "~") / ".gemini": _GEMINI_LOGS,
    }


def usual_logs() -> Iterator[Path]:
    for folder, patterns in usual_folders().items():
        yield from _matching(folder, patterns)
    if named := os.environ.get("OPENCODE_DB"):  # a path, or a name in OpenCode's folder
        yield from filter(Path.is_file, [next(iter(usual_folders())) / named])


def is_in_a_usual_folder(path: Path) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in usual_folders())


def below(path: Path, problems: Problems) -> Iterator[Path]:
    """The files at or below `path` that may be logs, and OpenCode's storage trees, each of which counts as one."""
    if not path.is_dir() or StorageTree.is_at(path):
        yield path
    elif patterns := _HOMES.get(path.resolve().name):
        yield from _matching(path, patterns)
    else:
        with problems.noting(path):
            for entry in _entries(path):
                yield from below(entry, problems)


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return sorted(path for path in found if path.is_file() or StorageTree.is_at(path))


def _entries(folder: Path) -> list[Path]:
    entries = sorted(folder.iterdir())
    holds_opencode_data = any(entry.name == "storage" or entry.match("opencode*.db") for entry in entries)
    ignored = _NEVER_OPENED | _OPENCODE_CLUTTER if holds_opencode_data else _NEVER_OPENED
    # A link to a folder could lead in a circle.
    return [e for e in entries if e.name not in ignored and (e.is_file() or (e.is_dir() and not e.is_symlink()))]
