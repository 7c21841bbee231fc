"""What `find` comes upon, and the commands that it runs on that."""

from collections.abc import Iterator
from itertools import dropwhile, pairwise, takewhile

from tracestore.shell.arguments import Arguments

_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
# With these alone, it comes upon all that a folder holds.
_NO_FILTERS = {"-H", "-L", "-P", "-type", "-depth", "-mindepth", "-xdev", "-print", "-print0", "-delete"}


def found_by(command: Arguments) -> list[str]:
    """Patterns for what a `find` comes upon: `src/**` for all under src, else `src/**/NAME` or `src/**/*`."""
    if command.program != "find":
        return []
    words = list(takewhile(lambda word: word not in _RUNNING, dropwhile(("-H", "-L", "-P").__contains__, command.args)))
    folders = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)) or ["."]
    names = [name for flag, name in pairwise(words) if flag in ("-name", "-iname")]
    filters = {word for word in words if word.startswith(("-", "!"))} - _NO_FILTERS
    endings = [""] if not filters else ["/*"] if filters & {"!", "-not", "-prune"} else [f"/{n}" for n in names or "*"]
    return [f"{folder.rstrip('/')}/**{ending}" for folder in folders for ending in endings]


def commands_run_by(command: Arguments) -> Iterator[list[str]]:
    """The words of each command that a `find` runs, with what it comes upon in place of `{}`."""
    rest = iter(command.args)
    for word in rest:
        if word in _RUNNING and (words := list(takewhile(lambda each: each not in (";", "+"), rest))):
            yield [each for word in words for each in (found_by(command) if word == "{}" else [word])]
