"""The files that a simple command reads, writes or deletes, as far as its words tell."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from tracestore.model.events import Command, FileEffect, FileOp
from tracestore.shell.parser import locate

_WRAPPERS = {"sudo", "env", "command", "nohup", "time"}
_OPERATION: dict[str, FileOp] = {
    **dict.fromkeys(("cat", "head", "tail", "less", "more", "nl", "bat"), "read"),
    **dict.fromkeys(("tee", "touch"), "write"),
    **dict.fromkeys(("rm", "rmdir", "unlink"), "delete"),
}
_OPTIONS_WITH_A_VALUE = {
    "head": {"-n", "-c"},
    "tail": {"-n", "-c"},
    "nl": {"-b", "-w", "-s", "-v"},
    "touch": {"-d", "-t", "-r"},
    "sed": {"-e", "-f", "--expression", "--file"},
    "cp": {"-t"},
    "mv": {"-t"},
}


def effects_of(command: Command) -> Iterator[FileEffect]:
    """The file effects of `command`. Paths are relative to the folder in which its line began."""
    for operation, word in (*_of_redirects(command), *_of_program([command.program, *command.args])):
        if word != "-" and (path := locate(word, command.cwd)) and not path.startswith("/dev/"):
            yield FileEffect("delete", path, "move") if operation == "move" else FileEffect(operation, path, "shell")


def _of_redirects(command: Command) -> Iterator[tuple[FileOp, str]]:
    for operator, target in command.redirects:
        if operator == "<":
            yield "read", target
        elif ">" in operator and not operator.endswith("&"):
            yield "write", target


def _of_program(words: list[str]) -> Iterator[tuple[FileOp | Literal["move"], str]]:
    while len(words) > 1 and (words[0] in _WRAPPERS or re.match(r"-|\w+=", words[0])):
        words = words[1:]
    if words[:2] in (["git", "rm"], ["git", "mv"]) and not {"--cached", "-n", "--dry-run"} & set(words):
        words = words[1:]
    program, args = posixpath.basename(words[0]), words[1:]
    valued = _OPTIONS_WITH_A_VALUE.get(program, set())
    operands = _operands(args, valued)

    if program in _OPERATION:
        yield from ((_OPERATION[program], operand) for operand in operands)
    elif program == "sed":
        in_place = any(re.match(r"-[a-zA-Z]*i|--in-place", arg) for arg in args)
        for file in operands if valued & set(args) else operands[1:]:
            yield "write" if in_place else "read", file
    elif program in ("cp", "mv") and len(operands) > 1 and "-t" not in args:
        *sources, target = operands
        for source in sources:
            into_folder = len(sources) > 1 or target.endswith(("/", "."))
            yield "write", posixpath.join(target, posixpath.basename(source)) if into_folder else target
            if program == "mv":
                yield "move", source


def _operands(args: Sequence[str], valued: set[str]) -> list[str]:
    operands: list[str] = []
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            operands += rest
        elif arg in valued:
            next(rest, None)
        elif arg and not arg.startswith("-"):
            operands += _expanded(arg)
    return operands


def _expanded(word: str) -> list[str]:
    """The words that braces expand to: two for `a.{js,map}`. Only the first list is expanded, to bound the result."""
    found = re.search(r"(?<!\$)\{([\w./-]*(?:,[\w./-]*)+)\}", word)
    return [word[: found.start()] + each + word[found.end() :] for each in found[1].split(",")] if found else [word]
