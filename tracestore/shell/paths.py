"""Paths as a shell line or a call names them, and where they lie in the project."""

import posixpath
import re

# What these stand for is the same in every shell.
_KNOWN_STARTS = {
    re.compile(r"\$(?:HOME\b|\{HOME\}|env:USERPROFILE\b)"): "~",
    re.compile(r"\$(?:PWD\b|\{PWD\}|\(pwd\))|`pwd`"): ".",
    re.compile(r"\$(?:TMPDIR\b|\{TMPDIR(?::-/tmp)?\}|env:TE?MP\b)"): "/tmp/",
    re.compile(r"\$\(mktemp\b[^()]*\)"): "/tmp/tmp.XXXXXX",
}
EXPANSION = re.compile(r"\$\{[^}]*\}|\$\(.*\)|`.*`|\$[\w$!@*#?]+", re.DOTALL)
_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_HOME = re.compile(r"/(?:home|Users)/[^/]+|/root\b|[A-Za-z]:/Users/[^/]+")


def locate(word: str, cwd: str | None) -> str | None:
    """The path that `word` names from `cwd`; None if only running the shell could tell."""
    if word.startswith(("$", "`")):
        word = next((path + word[at.end() :] for start, path in _KNOWN_STARTS.items() if (at := start.match(word))), "")
    if not word or "$" in word or "`" in word or word.startswith(("<(", ">(")):
        return None
    word, cwd = word.replace("\\", "/"), cwd and cwd.replace("\\", "/")  # or `..` would leave several Windows folders
    if word.startswith(("/", "~")) or _DRIVE.match(word):
        return posixpath.normpath(word)
    return None if cwd is None else posixpath.normpath(posixpath.join(cwd, word))


def inside(folder: str, path: str) -> str:
    """`path` as seen from `folder`."""
    return path if folder == "." or _is_anchored(path, folder) else posixpath.join(folder, path)


def project_path(path: str, root: str, cwd: str) -> str:
    """`path` as seen from `cwd`, and relative to `root` if it lies there."""
    on_windows = "\\" in cwd or bool(_DRIVE.match(cwd))
    if on_windows:
        path, root, cwd = (text.replace("\\", "/") for text in (path, root, cwd))
        path = re.sub(r"^/([A-Za-z])/", r"\1:/", path)  # as Git Bash names a drive
    path = posixpath.normpath(inside(cwd or ".", path))
    if not root:
        return path
    root = posixpath.normpath(root).rstrip("/") + "/"
    home = _HOME.match(root) if path.startswith("~/") else None
    whole = (home[0] + path[1:] if home else path) + "/"
    is_inside = whole.lower().startswith(root.lower()) if on_windows else whole.startswith(root)
    return (whole[len(root) : -1] or ".") if is_inside else path


def _is_anchored(path: str, folder: str) -> bool:
    """Whether `path` is absolute in a way that `posixpath` misses: from `~`, a drive, or a leading `-`.

    A log that was made anonymous can have lost the first slash of all its paths.
    """
    return path.startswith("~") or bool(_DRIVE.match(path)) or (folder.startswith("-") and path.startswith("-"))
