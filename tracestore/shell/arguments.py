"""A simple command's words, read as the program that really runs and its subcommand, flags and operands."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tracestore.shell import programs
from tracestore.shell.paths import locate
from tracestore.shell.powershell import as_unix

_NONE: frozenset[str] = frozenset()
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_DECORATION = re.compile(r"^.*[/\\]|\.(?:exe|cmd|bat)$|(?<=\w)@[\w.^~-]+$")
_MOST_WRAPPERS = 20


@dataclass(slots=True)
class Arguments:
    """A program's arguments by their role. `options` has each flag with its value, if it takes one."""

    program: str
    args: Sequence[str]
    subcommand: str | None = None
    options: list[tuple[str, str | None]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    wrappers: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    folder: str | None = None

    @property
    def flags(self) -> list[str]:
        return [flag for flag, _ in self.options]

    def has(self, *flags: str) -> bool:
        return any(flag in flags for flag, _ in self.options)

    def value(self, *flags: str) -> str | None:
        return next((value for flag, value in self.options if flag in flags), None)


def read_arguments(words: Sequence[str], cwd: str | None) -> Arguments:
    """The arguments of the program that `words` run from `cwd`, inside any wrappers."""
    wrappers: list[str] = []
    variables: list[str] = []
    while True:
        found, wrapped = _read(as_unix(words), cwd)
        while wrapped and _ASSIGNMENT.match(wrapped[0]):
            variables.append(wrapped[0])
            wrapped = wrapped[1:]
        # After `pdm run` and its like, `test` names a task.
        if not wrapped or (found.subcommand and wrapped[0] == "test") or len(wrappers) == _MOST_WRAPPERS:
            found.wrappers, found.variables = wrappers, variables
            return found
        name = programs.family(found.program)
        wrappers.append("python -m" if name == "python" else f"{name} {found.subcommand or ''}".strip())
        words, cwd = wrapped, found.folder


def _read(words: Sequence[str], cwd: str | None) -> tuple[Arguments, Sequence[str]]:
    """The arguments of the first word, and if that is a wrapper, the words of the command that it runs."""
    found = Arguments(_DECORATION.sub("", words[0]) or words[0], words[1:], folder=cwd)
    if words[0].startswith(("$", "`")) and list(words[1:2]) == ["-m"]:  # as in `$PYTHON -m pip`
        found.program = "python"
    name = programs.family(found.program)
    wrapper = programs.WRAPPERS.get(name)
    valued = programs.VALUED_OPTIONS.get(name, _NONE)
    moving = programs.FOLDER_OPTIONS.get(name, _NONE)
    rest, options_ended = deque(found.args), False
    while rest:
        word = rest.popleft()
        if wrapper and word == wrapper.marked:
            return found, list(rest)
        if name == "python" and wrapper and re.fullmatch(r"-[A-Za-z]?m\w[\w.]*|-[A-Za-z]m", word):  # -mpip, -um
            return found, [*filter(None, [word.partition("m")[2]]), *rest]
        if word == "--" and not options_ended:
            options_ended = True
        elif not options_ended and (word[:1] == "-" != word or (name == "cargo" and word[:1] == "+")):
            for flag, value in _options(word, rest, valued, bundled=name not in programs.WITH_LONG_OPTIONS):
                found.options.append((flag, value))
                found.folder = locate(value, found.folder) if value and flag in moving else found.folder
        elif name in programs.WITH_SUBCOMMANDS and not found.operands:
            if name == "git":  # its own `-c`, `-C` and `-p` mean something else after the subcommand
                found.args, found.options, valued, moving = [word, *rest], [], _NONE, _NONE
            found.subcommand, found.operands = word, [word]
            wrapper = programs.WRAPPERS.get(f"{name} {word}")
            valued |= programs.VALUED_OPTIONS.get(f"{name} {word}", _NONE)
        elif name == "uv" and [*found.operands, word] == ["tool", "run"]:
            return Arguments("uvx", found.args, folder=found.folder), _read(["uvx", *rest], found.folder)[1]
        elif wrapper and _begins_command(wrapper, found):
            return found, [word, *rest]
        else:
            found.operands.append(word)
            wrapper = None if name == "python" else wrapper  # a `-m` after a script is the script's
    return found, ()


def _begins_command(wrapper: programs.Wrapper, so_far: Arguments) -> bool:
    own_operands = len(so_far.operands) - bool(so_far.subcommand)
    return not wrapper.marked and own_operands == wrapper.operands and not so_far.has(*wrapper.unless)


def _options(word: str, rest: deque[str], valued: frozenset[str], *, bundled: bool) -> Iterator[tuple[str, str | None]]:
    """The flags in `word`, each with its value, which may be the next of `rest`."""
    if not bundled or word[0] == "+" or not word[1:2].isalpha():
        flag, equals, value = word.partition("=")
        yield flag, value if equals else rest.popleft() if flag in valued and rest else None
        return
    for place, letter in enumerate(word[1:], 2):
        flag, after = f"-{letter}", word[place:]
        if flag in valued or not after[:1].isalpha():
            yield flag, after or (rest.popleft() if flag in valued and rest else None)
            return
        yield flag, None
