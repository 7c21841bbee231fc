"""What an importer is given, and what it must offer."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from json import JSONDecodeError
from pathlib import Path
from typing import Any, Protocol

from recorder import jsontext
from tracestore import yamlfile
from tracestore.errors import InputError
from tracestore.events import Trace
from tracestore.textfile import encoding_of, open_log, read_text

log = logging.getLogger(__name__)

_HEAD_BYTES = 1 << 16
# Status text that was redirected with the JSON need not end its line.
_JSON_START = re.compile(r"""^[ \t]*(?:\{\s*["}]|\[\s*[{\]])|(?<=\w)\{\r?\n\s*\"""", re.MULTILINE)


class Problems(list[str]):
    """Input that could not be read. It is reported, and the rest is still imported."""

    @contextmanager
    def noting(self, where: object) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.append(str(error))
        except OSError as error:
            self.append(f"{error.filename or where}: {error.strerror}.")
        except JSONDecodeError as error:
            self.append(f"{where}: not valid JSON: {error.msg}.")
        except KeyError as error:
            self.append(f"{where}: a record lacks the key {error}.")
        except (TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
            self.append(f"{where}: a record is not of the expected shape: {error}.")


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as stream:
            self.start = stream.read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the text, by which the format is told."""
        return self.start.decode(encoding_of(self.start), "replace")

    def json_lines(self, parse: Callable[[str], Any], problems: Problems) -> Iterator[tuple[str, Any]]:
        """Each line's place and value. A last line that its writer has not finished is no error."""
        for number, (place, line) in enumerate(self._lines()):
            try:
                yield place, parse(line)
            except (JSONDecodeError, RecursionError) as error:
                if line.endswith("\n") or number == 0:
                    problems.append(f"{place}: not valid JSON: {getattr(error, 'msg', 'nested too deeply')}.")
                else:
                    log.warning("%s: the last line is cut short, and was left out.", place)

    @cached_property
    def is_json_lines(self) -> bool:
        if self.path.suffix in (".jsonl", ".ndjson"):
            return True
        first = next((line.rstrip() for _, line in self._lines()), "")
        return first.startswith("{") and first.endswith("}") and not self.is_yaml

    @property
    def is_yaml(self) -> bool:
        return self.path.suffix.lower() in (".yaml", ".yml") or not _JSON_START.search(self.head)

    def documents(self) -> list[Any]:
        """The whole file as JSON, after any status text that was redirected with it; else as YAML."""
        start = _JSON_START.search(self.head)
        if not start or self.is_yaml:
            return [data for data, _ in yamlfile.documents(read_text(self.path), str(self.path))]
        with open_log(self.path) as stream:
            text = "\n" * self.head.count("\n", 0, start.start()) + stream.read()[start.start() :]
        try:
            return [jsontext.loads(text)]
        except JSONDecodeError as error:
            remedy = "If a pipe cut it short, have the program write straight to a file."
            raise InputError(f"{self.path}:{error.lineno}: not valid JSON: {error.msg}.", remedy) from error

    def _lines(self) -> Iterator[tuple[str, str]]:
        with open_log(self.path) as stream:
            for number, line in enumerate(stream, 1):
                if line := line.lstrip("\ufeff \t\r\n"):  # joined files have a byte-order mark each
                    yield f"{self.path}:{number}", line


class Importer(Protocol):
    """Sees all the input before it yields anything, because one trace can be spread over several files."""

    def take_folder(self, path: Path) -> bool:
        """True if the folder as a whole is in this format, so that it is not searched further."""

    def take_file(self, file: LogFile) -> bool:
        """True if the file is in this format."""

    def traces(self) -> Iterator[Trace]: ...
