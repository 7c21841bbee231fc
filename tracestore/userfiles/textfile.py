"""Text files as people and their tools save them."""

import codecs
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from tracestore.errors import InputError


def encoding_of(head: bytes) -> str:
    """UTF-8, unless a byte-order mark says otherwise, as after a PowerShell redirect."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def open_log(path: Path) -> TextIO:
    """Lines end at LF alone, and a cut character is replaced: a log is worth reading even so."""
    with path.open("rb") as stream:
        head = stream.read(2)
    return path.open(encoding=encoding_of(head), errors="replace", newline="\n")


def read_text(path: Path) -> str:
    """A file that a person wrote, with LF line ends."""
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """A file that people keep: it is replaced whole, or not at all."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
            stream.writelines([text] if isinstance(text, str) else text)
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
    try:
        return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: this is not UTF-8 text.", "Save the file as UTF-8.") from error
