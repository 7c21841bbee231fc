"""Text files as people and their tools save them."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from json import detect_encoding
from pathlib import Path
from typing import BinaryIO

from tracestore.errors import InputError


def read_text(path: Path) -> str:
    """The text of a file that a person wrote, with LF line ends."""
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """Replace a file that people keep: whole, or not at all."""
    parts = [text] if isinstance(text, str) else text
    with replacing(path) as stream:
        stream.writelines(part.encode(errors="backslashreplace") for part in parts)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace a file, if the block ends without an error."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, partial)
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.", "Check the folder's permissions.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def decode(data: bytes, name: str) -> str:
    """The text of UTF-8 or UTF-16 bytes, without a byte-order mark and with LF line ends."""
    try:
        return data.decode(detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: this is not UTF-8 text.", "Save the file as UTF-8.") from error
