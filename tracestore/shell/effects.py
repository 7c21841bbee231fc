"""The files that a simple command or a patch reads, writes or deletes, as far as its words tell."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal

from tracestore.model.events import FileEffect, FileOp
from tracestore.shell.find import found_by
from tracestore.shell.parser import Step
from tracestore.shell.paths import inside, locate

_OPERATION: dict[str, FileOp] = {
    **dict.fromkeys(("cat", "head", "tail", "less", "more", "nl", "bat"), "read"),
    **dict.fromkeys(("tee", "touch"), "write"),
    **dict.fromkeys(("rm", "rmdir", "unlink", "rimraf", "shred", "trash"), "delete"),
}
_PATCH_HEADER = re.compile(
    r"^\*\*\* (Add|Update|Delete) File: (.+?)\s*?(?:\n\*\*\* Move to: (.+?)\s*?)?$", re.MULTILINE
)
Use = FileOp | Literal["move"]


def effects_of(step: Step) -> Iterator[FileEffect]:
    """The file effects of a simple command. Paths are relative to the folder in which its line began."""
    for use, word, folder in uses_of(step):
        if (path := locate(word, folder)) and not path.startswith("/dev/"):
            yield FileEffect("delete", path, "move") if use == "move" else FileEffect(use, path, "shell")
    if step.arguments.program == "apply_patch":
        yield from patch_effects(next(iter(step.command.args), step.document or ""), step.command.cwd or ".")


def uses_of(step: Step) -> Iterator[tuple[Use, str, str | None]]:
    """What a simple command does to each word that names a file, with the folder from which the word is taken."""
    uses = (*_of_redirects(step), *((use, word, step.arguments.folder) for use, word in _of_program(step)))
    return (each for each in uses if each[1] != "-")


def patch_effects(patch: str, folder: str) -> Iterator[FileEffect]:
    """The file effects of a patch in the form of `apply_patch`."""
    for action, path, moved_to in _PATCH_HEADER.findall(patch):
        yield FileEffect("delete" if action == "Delete" else "write", inside(folder, moved_to or path), "patch")
        if moved_to:
            yield FileEffect("delete", inside(folder, path), "move")


def _of_redirects(step: Step) -> Iterator[tuple[Use, str, str | None]]:
    for (operator, target), folder in zip(step.command.redirects, step.opened_in, strict=True):
        if operator == "<":
            yield "read", target, folder
        elif ">" in operator and not (operator.endswith("&") and target.rstrip("-").isdigit()):
            yield "write", target, folder


def _of_program(step: Step) -> Iterator[tuple[Use, str]]:
    found = step.arguments
    program, words = found.program, [word for word in found.operands if word != "{}"] + list(step.given)
    if program == "git" and found.subcommand in ("rm", "mv") and not found.has("--cached", "-n", "--dry-run"):
        program, *words = words
    paths = [path for word in words if word for path in _expanded(word)]

    if program in _OPERATION:
        yield from ((_OPERATION[program], path) for path in paths)
    elif program == "find" and found.has("-delete"):
        yield from (("delete", path) for path in found_by(found))
    elif program == "sed" or (program == "perl" and found.has("-i")):
        has_script = found.has("-e", "-f", "--expression", "--file")
        yield from (("write" if found.has("-i", "--in-place") else "read", path) for path in paths[not has_script :])
    elif program in ("cp", "mv") and paths:
        folder = found.value("-t", "--target-directory")
        *sources, target = [*paths, folder] if folder else paths
        for source in sources:
            into_folder = folder or len(sources) > 1 or target.endswith(("/", "."))
            yield "write", posixpath.join(target, posixpath.basename(source)) if into_folder else target
            if program == "mv":
                yield "move", source


def _expanded(word: str) -> list[str]:
    """The words that braces expand to: two for `a.{js,map}`. Only the first list is expanded, to bound the result."""
    found = re.search(r"(?<!\$)\{([\w./-]*(?:,[\w./-]*)+)\}", word)
    return [word[: found.start()] + each + word[found.end() :] for each in found[1].split(",")] if found else [word]
