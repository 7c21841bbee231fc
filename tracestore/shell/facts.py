"""All that is stored of a shell line. Nothing else reads one."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tracestore.model.events import Command, FileEffect, FileOp, Invocation, Touch
from tracestore.shell.effects import effects_of
from tracestore.shell.parser import Step, parse
from tracestore.shell.paths import inside, project_path
from tracestore.shell.touches import touches_of

# Agents name the same files and run the same lines over and over. A long line seldom recurs, and would fill memory.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 1 << 14, 200


class LineFacts(NamedTuple):
    """A shell line's simple commands as written, what each of them runs, and the files that they touch."""

    commands: tuple[Command, ...]
    invocations: tuple[Invocation | None, ...]
    files: tuple[FileEffect, ...]
    touches: tuple[Touch, ...]


def facts_of(line: str, folder: str | None, root: str, cwd: str) -> LineFacts:
    """The facts of `line`, run in `folder` by an agent that works in `cwd` on the project at `root`."""
    return (_remembered_facts if len(line) <= _LONGEST_REMEMBERED else _facts)(line, folder, root, cwd)


def in_project(effects: Iterable[FileEffect], root: str, cwd: str) -> tuple[FileEffect, ...]:
    """The distinct `effects`, with their paths relative to `root` where they lie inside it."""
    return tuple(dict.fromkeys(FileEffect(op, _remembered_path(path, root, cwd), via) for op, path, via in effects))


@lru_cache(_MOST_REMEMBERED)
def file_effect(op: FileOp, path: str, folder: str, root: str, cwd: str) -> tuple[FileEffect, ...]:
    """The effect of a file tool that is given `path` in `folder`."""
    return in_project([FileEffect(op, inside(folder, path), "tool")], root, cwd)


def _facts(line: str, folder: str | None, root: str, cwd: str) -> LineFacts:
    steps = parse(line, folder)
    invocations = tuple(None if step.opens else _invocation(step, root, cwd) for step in steps)
    files = dict.fromkeys(file for invocation in invocations if invocation for file in invocation.files)
    touches = (each._replace(path=each.path and _remembered_path(each.path, root, cwd)) for each in touches_of(steps))
    return LineFacts(tuple(step.command for step in steps), invocations, tuple(files), tuple(dict.fromkeys(touches)))


def _invocation(step: Step, root: str, cwd: str) -> Invocation:
    found = step.arguments
    return Invocation(
        program=found.program,
        subcommand=found.subcommand,
        args=tuple(found.args),
        flags=tuple(found.flags),
        operands=tuple(found.operands),
        wrappers=tuple(found.wrappers),
        variables=tuple(found.variables),
        folder=found.folder and _remembered_path(found.folder, root, cwd),
        follows=step.follows,
        files=in_project(effects_of(step), root, cwd),
    )


_remembered_facts = lru_cache(_MOST_REMEMBERED)(_facts)
_remembered_path = lru_cache(_MOST_REMEMBERED)(project_path)
