"""The folders in which people keep their files."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

_SET_ASIDE = {"_archive", "test_tmp", "node_modules"}


def contents(folder: Path) -> list[Path]:
    """What is in a folder, if there is one. A glob would take an unreadable folder for an empty one."""
    return sorted(folder.iterdir()) if folder.is_dir() else []


def files_below(folder: Path, besides: Collection[Path] = ()) -> Iterator[Path]:
    """The files at any depth, less those that are hidden, set aside, or in the folders `besides`.

    A link to a folder is followed, unless its files are reached anyway or it leads in a circle.
    """
    tops = [folder.resolve()]

    def below(parent: Path) -> Iterator[Path]:
        for path in contents(parent):
            if path.name.startswith("."):
                continue
            if not os.path.isdir(path):
                yield path
            elif path.name not in _SET_ASIDE and (real := path.resolve()) not in besides:
                if path.is_symlink():
                    if any(real.is_relative_to(top) or top.is_relative_to(real) for top in tops):
                        continue
                    tops.append(real)
                yield from below(path)

    return below(folder)
