"""A log's bytes as UTF-8, whether it is plain, gzip or zstd, and however a shell encoded it."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from tracestore.errors import InputError

LARGEST_UNPACKED = 8 << 30
_CHUNK_BYTES = 1 << 16
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_BEST_RATIOS = {_GZIP: 1_032, _ZSTD: 43_691}  # that the formats allow


def text_chunks(path: Path, name: str, advance: Callable[[int], None]) -> Iterator[bytes]:
    """`advance` is told how many of the file's own bytes were read."""
    chunks = _unpacked(path, name, advance)
    first = next(chunks, b"")
    if encoding := _wide_encoding(first):
        yield from (text.encode() for text in codecs.iterdecode(chain([first], chunks), encoding, "replace"))
    else:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from chunks


def refuse_oversized(path: Path, name: str) -> None:
    """Unpacking alone is many times faster than parsing, so it is tried first where a file could be too large."""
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


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-16-le" if start[:1] in (b"{", b"[") and start[1:2] == start[3:4] == b"\0" else None
