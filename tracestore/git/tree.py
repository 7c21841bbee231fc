"""The export of a commit's files to a folder, from git's objects alone: no index, working tree, filter or hook."""

import io
import os
import posixpath
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from tracestore.errors import InputError
from tracestore.git.repository import git_bytes

_LINK, _SUBMODULE = "120000", "160000"


class _TreeEntry(NamedTuple):
    mode: str
    object_id: str
    path: str


def export(repository: Path, commit: str, paths: Collection[str], wanted: Callable[[str], bool], into: Path) -> None:
    """Write the `wanted` files at or below `paths` to `into`, following the links and submodules there."""
    entries = list(_entries(repository, commit))
    paths, links = _through_links(repository, entries, paths)
    files = [e for e in entries if e.mode not in (_LINK, _SUBMODULE) and wanted(e.path) and _is_below(e.path, paths)]
    for entry, content in zip(files, _contents(repository, files), strict=True):
        _made(into / entry.path).write_bytes(content)
    for entry in entries:
        inside = entry.mode == _SUBMODULE and _parts_in(entry.path, paths)
        if inside and os.path.exists(repository / entry.path / ".git"):  # or it is empty in the working tree too
            export(repository / entry.path, entry.object_id, inside, wanted, into / entry.path)
    # Links come last, and the deepest first, so that nothing is written through one.
    for path, target in sorted(links.items(), reverse=True):
        _made(into / path).symlink_to(repository / target if _is_outside(target) else into / target)


def _through_links(
    repository: Path, entries: list[_TreeEntry], paths: Collection[str]
) -> tuple[set[str], dict[str, str]]:
    """`paths` with those that links on the way lead to, and each such link's target from the repository's root."""
    reached, links = set(paths), dict[str, str]()
    unfollowed = [entry for entry in entries if entry.mode == _LINK]
    while met := [entry for entry in unfollowed if entry.path not in links and _parts_in(entry.path, reached)]:
        for entry, content in zip(met, _contents(repository, met), strict=True):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), os.fsdecode(content)))
            links[entry.path] = target
            reached |= {posixpath.normpath(f"{target}/{part}") for part in _parts_in(entry.path, reached)}
    return reached, links


def _entries(repository: Path, commit: str) -> Iterator[_TreeEntry]:
    listing = git_bytes(repository, "ls-tree", "-r", "-z", "--full-tree", commit)
    if listing is None:
        raise InputError(f"{repository} lacks the commit {commit[:12]}.", "Fetch it.")
    for line in os.fsdecode(listing).split("\0")[:-1]:
        facts, path = line.split("\t", 1)
        mode, _, object_id = facts.split()
        if not _is_outside(posixpath.normpath(path)):
            yield _TreeEntry(mode, object_id, path)


def _contents(repository: Path, entries: list[_TreeEntry]) -> Iterator[bytes]:
    asked = "".join(f"{entry.object_id}\n" for entry in entries).encode()
    stream = io.BytesIO(git_bytes(repository, "cat-file", "--batch", given=asked) or b"")
    for entry in entries:
        header = stream.readline().split()
        if len(header) != 3:
            raise InputError(f"git cannot read {entry.path} in {repository}.", "Fetch the commit in full.")
        yield stream.read(int(header[2]) + 1)[:-1]


def _parts_in(folder: str, paths: Collection[str]) -> set[str]:
    """The parts of `paths` that lie in `folder`, relative to it; `.` if they cover all of it."""
    if _is_below(folder, paths):
        return {"."}
    return {path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")}


def _is_below(path: str, paths: Collection[str]) -> bool:
    while path and path not in paths:
        path = path.rpartition("/")[0]
    return bool(path) or "." in paths


def _is_outside(path: str) -> bool:
    return f"{path}/".startswith(("/", "../"))


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
