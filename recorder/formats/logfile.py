"""A log file as its JSON records: one on each line, the items of one array, or whole documents."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from json import JSONDecodeError, JSONDecoder
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from recorder.formats.compression import text_chunks
from recorder.normalize import jsontext
from recorder.normalize.gaps import CUT_LINE
from recorder.normalize.problems import Problems
from tracestore.errors import InputError

LONGEST_RECORD = 128 << 20
_MOST_BAD_LINES = 1_000
_OPENING_RECORDS, _OPENING_BYTES = 50, 1 << 18
_LINES_SUFFIXES = (".jsonl", ".ndjson")
# A crash leaves NULs, and files that were joined have a byte-order mark each.
_PADDING = b" \t\r\0\xef\xbb\xbf"
# Status text that was redirected with the JSON need not end its line.
_JSON_START = re.compile(
    rb"""^[ \t\0]*(?P<at_start>\{\s*["}]|\[\s*[{\]]|\[\s*\[\s*[{\[])|(?<=\w)\{\r?\n\s*"|(?<=[.\w])\{"\w+":""",
    re.MULTILINE,
)
_NOT_PADDING = re.compile(r"[^ \t\r\n\0\ufeff]")
_decoder = JSONDecoder(strict=False)


class Record(NamedTuple):
    """One JSON value of a log, with its `place` for messages and its `size` in bytes."""

    place: str
    value: Any
    size: int


class LogFile:
    """A log file, which may be compressed or damaged. `advance` is told of the bytes read, to show progress."""

    def __init__(self, path: Path, name: str | None = None, advance: Callable[[int], None] = lambda _: None) -> None:
        self.path = path
        self.name = name or str(path)
        self.suffix = Path(re.sub(r"\.(gz|zstd?)$", "", path.name.lower())).suffix
        self.is_named_as_json = self.suffix in (".json", *_LINES_SUFFIXES)
        self.opening_problems = Problems()
        self._advance = advance

    @cached_property
    def head(self) -> bytes:
        """The first 64 kB or so."""
        head = b""
        try:
            for chunk in self._chunks(quietly=True):
                if len(head := head + chunk) >= 1 << 16:
                    break
        except InputError:  # what damaged data has before the damage is still worth reading
            if not head:
                raise
        return head

    @property
    def is_json(self) -> bool:
        """Whether the file is meant to be JSON, by its name or its start."""
        return self.is_named_as_json or (self.suffix not in (".yaml", ".yml") and self._json_start is not None)

    @cached_property
    def opening(self) -> list[Any]:
        """The first few records that can be read, by which the format is told."""
        values: list[Any] = []
        size = 0
        for record in self.records(self.opening_problems, quietly=True) if self.is_json else ():
            values.append(record.value)
            if len(values) == _OPENING_RECORDS or (size := size + record.size) > _OPENING_BYTES:
                break
        return values

    def records(self, problems: Problems, *, quietly: bool = False) -> Iterator[Record]:
        """The file's records. With `quietly`, for a look ahead, there are no warnings and no progress is reported."""
        if self._has_lines:
            yield from self.json_lines(jsontext.loads, problems, quietly=quietly, start=self._json_start or 0)
        elif self.head.strip(_PADDING + b"\n"):
            with problems.noting(self.name):
                yield from self._documents(quietly)

    def json_lines(
        self, parse: Callable[[bytes], Any], problems: Problems, *, quietly: bool = False, start: int = 0
    ) -> Iterator[Record]:
        """A record for each line, as `parse` reads it. A last line that its writer has not finished is no error."""
        good = bad = 0
        with problems.noting(self.name):
            for number, line, is_whole in self._lines(problems, start, quietly):
                place = f"{self.name}:{number}"
                try:
                    for value, size in _parsed(line, parse):
                        yield Record(place, value, size)
                        good += 1
                except ValueError as error:
                    cause = error.msg if isinstance(error, JSONDecodeError) else error
                    is_cut = not is_whole and line[:1] in b"{[d" and not str(cause).startswith("nested")
                    if not is_cut or not (good or self.suffix in _LINES_SUFFIXES):
                        problems.append(f"{place}: not valid JSON: {cause}.")
                    elif not quietly:
                        CUT_LINE.note(place)
                    if (bad := bad + 1) == _MOST_BAD_LINES:
                        raise InputError(f"{place}: gave up after {bad:,} lines that are not JSON.") from error

    def matches(self, pattern: re.Pattern[bytes], hint: bytes) -> Iterator[re.Match[bytes]]:
        """The matches of `pattern` in the lines that hold `hint`. A file of lines is not parsed for it.

        What is wrong with the file is left for its reader to report.
        """
        with Problems().noting(self.name):
            lines = (line for _, line, _ in self._lines(Problems(), 0, quietly=True))
            if self.is_json and not self._has_lines:  # however it is laid out, a record is a line
                lines = (to_json(record.value) for record in self._documents(quietly=True))
            for line in lines:
                if hint in line:
                    yield from pattern.finditer(line)

    def whole(self, *, quietly: bool = False) -> bytes:
        data = bytearray()
        for chunk in self._chunks(quietly):
            data += chunk
            if len(data) > LONGEST_RECORD:
                cause = f"{self.name}: the document is over {LONGEST_RECORD >> 20} MB, which is the limit."
                raise InputError(cause, "Split it, or save it with a record on each line.")
        return bytes(data)

    @cached_property
    def _json_start(self) -> int | None:
        found = _JSON_START.search(self.head)
        return found and found.start("at_start" if found["at_start"] else 0)

    @cached_property
    def _has_lines(self) -> bool:
        first, newline, _ = self.head[self._json_start or 0 :].partition(b"\n")
        first = first.strip(_PADDING)
        if first.startswith(b"[") and len(list(islice(self._lines(Problems(), self._json_start or 0, True), 2))) == 1:
            return False  # one array
        if self.suffix in _LINES_SUFFIXES:
            return first not in (b"{", b"[")
        return not newline or first[:1] + first[-1:] in (b"{}", b"[]")

    def _documents(self, quietly: bool) -> Iterator[Record]:
        """The records of a file that is not one to a line: an array's items, or one or more documents."""
        start = self._json_start or 0
        text = self.whole(quietly=quietly)[start:].rstrip(_PADDING + b"\n")
        try:
            values = [value for value, _ in _parsed(text, jsontext.loads)]
        except JSONDecodeError as error:
            line = self.head.count(b"\n", 0, start) + error.lineno
            remedy = "If a pipe cut it short, have the program write straight to a file."
            raise InputError(f"{self.name}:{line}: not valid JSON: {error.msg}.", remedy) from error
        values = values[0] if isinstance(values[0], list) else values
        for number, value in enumerate(values, 1):
            place = f"{self.name}: item {number}" if len(values) > 1 else self.name
            yield Record(place, value, len(text) // len(values))

    def _lines(self, problems: Problems, start: int, quietly: bool) -> Iterator[tuple[int, bytes, bool]]:
        """Each line that is not blank, with its number and whether it has its end. Only LF ends a line."""
        number, size = self.head.count(b"\n", 0, start) + 1, 0
        pieces: list[bytes] = []
        for chunk in self._chunks(quietly):
            chunk, start = chunk[start:], max(0, start - len(chunk))
            if not size and chunk.isspace():
                number += chunk.count(b"\n")
                continue
            *ends, rest = chunk.split(b"\n") if b"\n" in chunk else [chunk]  # `in` is far quicker
            for end in ends:
                line, pieces = b"".join([*pieces, end]).strip(_PADDING), []
                if line and size <= LONGEST_RECORD:
                    yield number, line, True
                number, size = number + 1, 0
            if size <= LONGEST_RECORD < size + len(rest):
                problems.append(
                    f"{self.name}:{number}: the line is over {LONGEST_RECORD >> 20} MB, which is the limit."
                )
            size += len(rest)
            pieces = [] if size > LONGEST_RECORD else pieces
            pieces.append(rest)
        if size <= LONGEST_RECORD and (line := b"".join(pieces).strip(_PADDING)):
            yield number, line, False

    def _chunks(self, quietly: bool) -> Iterator[bytes]:
        return text_chunks(self.path, self.name, (lambda _: None) if quietly else self._advance)


def _parsed(line: bytes, parse: Callable[[bytes], Any]) -> Iterator[tuple[Any, int]]:
    """The values on a line, each with its size. There are several where a writer began before another had ended."""
    try:
        value = parse(line)
    except JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        text, start = error.doc, 0
        while text.startswith("{", start):
            end = _decoder.raw_decode(text, start)[1]
            yield parse(text[start:end].encode()), end - start
            start = found.start() if (found := _NOT_PADDING.search(text, end)) else len(text)
        if start < len(text):
            raise
    else:
        yield value, len(line)
