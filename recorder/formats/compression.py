"""A log's bytes as UTF-8, whether it is plain, gzip or zstd, and however a shell encoded it."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from json import detect_encoding
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from tracestore.errors import InputError

LARGEST_UNPACKED = 8 << 30
_CHUNK_BYTES = 1 << 16
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_BEST_RATIOS = {_GZIP: 1_032, _ZSTD: 43_691}  # that the formats allow


def text_chunks(path: Path, name: str, advance: Callable[[int], None]) -> Iterator[bytes]:
    """The file's text as UTF-8, in chunks. `advance` is told how many of the file's own bytes were read."""
    chunks = _unpacked(path, name, advance)
    first = next(chunks, b"")
    encoding = detect_encoding(first.lstrip(b"\0"))  # a crash leaves NULs, which are no text
    if encoding == "utf-8":
        yield from chain([first], chunks)
    else:
        yield from (text.encode() for text in codecs.iterdecode(chain([first], chunks), encoding, "replace"))


def refuse_oversized(path: Path, name: str) -> None:
    """Refuse a file that unpacks past the limit. Unpacking is many times faster than parsing, so it is tried first."""
    with path.open("rb") as stream:
        if path.stat().st_size * _BEST_RATIOS.get(_packing(stream), 0) <= LARGEST_UNPACKED:
            return
    size = 0
    try:
        for chunk in _unpacked(path, name, lambda _: None, 1 << 20):
            if (size := size + len(chunk)) > LARGEST_UNPACKED:
                break
    except InputError:
        return  # the reading that follows says what is wrong
    if size > LARGEST_UNPACKED:
        cause = f"{name}: unpacks to more than {LARGEST_UNPACKED >> 30} GB, which is the limit."
        raise InputError(cause, "If it is a real log, unpack it first.")


def _unpacked(path: Path, name: str, advance: Callable[[int], None], size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    with path.open("rb") as stream:
        packing, done = _packing(stream), 0
        if packing == _ZSTD:
            read = pa.CompressedInputStream(stream, "zstd").read
        else:
            read = gzip.GzipFile(fileobj=stream).read1 if packing else stream.read
        try:
            while chunk := read(size):
                advance(stream.tell() - done)
                done = stream.tell()
                yield chunk
        except (OSError, EOFError, zlib.error) as error:
            if not packing:
                raise
            raise InputError(
                f"{name}: cannot be unpacked to its end: {error}.", "Copy or compress it again."
            ) from error


def _packing(stream: BinaryIO) -> bytes:
    start = stream.read(4)
    stream.seek(0)
    return next((magic for magic in _BEST_RATIOS if start.startswith(magic)), b"")
