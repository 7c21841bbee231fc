"""Output to the terminal. Stored text is untrusted, so control characters are shown as escapes and never sent."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from tracestore.errors import InputError

# Controls, line separators, and the marks that reorder text from right to left.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# GitHub's runner obeys `::name` at the start of a log's line, and `##[name]` anywhere in it.
_WORKFLOW_COMMAND = re.compile(r"(?m)(?:^\s*:(?=:[\w-]+(?: .*)?::)|##\[(?=[\w-]+[ \]]))")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def safe(text: object, keep: str = "") -> str:
    """`text` with its control characters as escapes, except those in `keep`. By default it is thus one line."""
    return CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(text))


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    coloured = (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if coloured else text


def width() -> int | None:
    """The terminal's width, or None where the output is not a terminal, so that nothing is cut."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def emit(lines: Iterable[str], *, commands: bool = False) -> None:
    """Print results to standard output. GitHub's workflow commands in them are escaped, unless `commands`.

    A reader that leaves early, such as `head`, does not change the exit status.
    """
    try:
        sys.stdout.writelines(f"{line if commands else _disarmed(line)}\n" for line in lines)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str, label: str = "") -> None:
    with suppress(OSError):  # a closed terminal must not stop a recording from being saved
        print(_disarmed(label + safe(text, keep="\n")), file=sys.stderr, flush=True)


def note_lines(lines: Iterable[str]) -> None:
    """Print lines to standard error. They must be `safe` already, and may have colours."""
    with suppress(OSError):
        print(*map(_disarmed, lines), sep="\n", file=sys.stderr, flush=True)


def warn(text: str) -> None:
    note(text, paint("warning: ", "yellow", sys.stderr))


def complain(text: str) -> None:
    note(text, paint("error: ", "red", sys.stderr))


def confirm(question: str, otherwise: str) -> None:
    """Ask about something that cannot be undone. Unless the answer is yes, raise the error `otherwise`."""
    note(f"{question} This cannot be undone. [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError(otherwise)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a function that reports progress: in one live line on a terminal, elsewhere in a line for each step."""
    if not sys.stderr.isatty():
        yield note
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda activity: status.update(Text(safe(activity)))


@contextmanager
def progress_bar(activity: str, *, of_bytes: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes how much is done and the total. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (activity, BarColumn(), DownloadColumn() if of_bytes else MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _disarmed(text: str) -> str:
    """`text` with GitHub's workflow commands escaped. The escape is JSON's, so JSON output keeps its value."""
    if "::" not in text and "##[" not in text:
        return text
    return _WORKFLOW_COMMAND.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)
