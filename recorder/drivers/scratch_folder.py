"""The folder that cases write their scratch files to, which each case finds empty."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tracestore.cases.discovery import SCRATCH_FOLDER
from tracestore.errors import InputError

_KEPT = ("readme", "readme.md", "readme.txt", ".gitignore", ".gitkeep")


class ScratchFolder:
    """That of the project at `root`. What the user has in it waits in `aside` while a case runs.

    It is never emptied through a link, or if it holds one of the `private` folders.
    """

    def __init__(self, root: Path, private: Sequence[Path]) -> None:
        self._path, self._private = root / SCRATCH_FOLDER, private
        self.aside = self._path.with_name(f".{self._path.name}.aside")

    def empty(self) -> None:
        """Delete what it holds."""
        with self._explaining("empty"):
            for entry in self._entries() if self._is_plain() else ():
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()

    def set_aside(self) -> None:
        """Move what it holds out of the way, until `restore`."""
        if not self._is_plain():
            cause = f"{self._path} cannot be emptied safely: it is a link, or holds the store."
            raise InputError(cause, "Make it a plain folder of its own, or leave out --in-place.")
        if self.aside.exists():
            cause = f"{self.aside} holds your files from {self._path}: another run is under way, or was killed."
            raise InputError(cause, "Once it has ended, move them back and remove that folder.")
        if entries := self._entries():
            with self._explaining("empty"):
                self.aside.mkdir()
                (self.aside / ".gitignore").write_text("*\n")  # or the agent's `git clean` would take them
                for entry in entries:
                    entry.rename(self.aside / entry.name)

    def restore(self) -> None:
        """Delete what the case left, and bring back what was set aside."""
        self.empty()
        if self.aside.is_dir():
            with self._explaining("restore"):
                self._path.mkdir(exist_ok=True)
                (self.aside / ".gitignore").unlink(missing_ok=True)
                for entry in list(self.aside.iterdir()):
                    entry.rename(self._path / entry.name)
                self.aside.rmdir()

    def _entries(self) -> list[Path]:
        held = self._path.iterdir() if self._path.is_dir() else ()
        return [entry for entry in held if entry.name.lower() not in _KEPT]

    def _is_plain(self) -> bool:
        if not self._path.is_dir():
            return True
        return self._path.resolve() == self._path and not any(each.is_relative_to(self._path) for each in self._private)

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = f"Do it by hand. Any files of yours that it held are in {self.aside}."
            raise InputError(f"Cannot {verb} {self._path}: {error.strerror}.", remedy) from error
