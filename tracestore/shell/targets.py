"""Everything that a shell line may change, for deciding whether to let it run.

`effects.py` has what a line is known to do, as evidence. This errs the other way: a program that is not known to only
read may change the folder that it works in, and what it is given.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from tracestore.shell import inline, writers
from tracestore.shell.effects import effects_of, patch_effects, uses_of
from tracestore.shell.find import found_by
from tracestore.shell.parser import Step, parse
from tracestore.shell.paths import EXPANSION, locate
from tracestore.shell.programs import SHELLS, family
from tracestore.shell.touches import DIFF_HEADER, printed

# A `guess` is a path near a write whose own path cannot be told. One that is `given` to a program may only be read.
# A `script` is run, and a `link` is made, to `text`.
Role = Literal["write", "delete", "guess", "given", "script", "link"]

_PARENT = re.compile(r"""dirname +["']?(?:\$\{?PWD|\$\(pwd|`pwd)|\$\{PWD%|(?:\$\{?PWD\}?|\$\(pwd\)|`pwd`)"?/\.\.""")
_DEEPEST_SCRIPT = 3


class Target(NamedTuple):
    """A path that may change. It keeps its `..`, which a link before it can lead elsewhere, and can be a pattern.

    Of a write, `text` is what the line tells of the file's new content.
    """

    role: Role
    path: str
    text: str = ""


class _Word(NamedTuple):
    role: Role
    word: str
    folder: str | None
    text: str = ""


def line_targets(line: str, folder: str, environment: Mapping[str, str], depth: int = 0) -> Iterator[Target]:
    """The targets of a shell line that begins in `folder`."""
    steps, is_unsure = parse(line, folder, environment), False
    for before, step in zip([None, *steps], steps, strict=False):
        if before and step.command.piped_in and not step.document:
            step = step._replace(document=_printed(before))
            if step.arguments.program in SHELLS and not step.arguments.operands and depth < _DEEPEST_SCRIPT:
                yield from line_targets(_printed(before), step.arguments.folder or folder, environment, depth + 1)
        for role, word, start, text in _words(step):
            if path := _located(word, start):
                yield Target(role, path, text)
            elif role in ("write", "delete", "guess") and not word.startswith(("<(", ">(")):
                is_unsure = True
                yield from [Target("guess", start)] if start else ()
        for code in inline.code_of(step):
            yield from code_targets(code, step.arguments.folder or folder, environment, depth)
    if is_unsure:
        named = _sources_of_paths(line, steps, folder)
        yield from (Target("guess", path) for word, start in named if (path := _located(word, start)))


def code_targets(code: str, folder: str, environment: Mapping[str, str], depth: int = 0) -> Iterator[Target]:
    """The targets of a script in another language than the shell's."""
    for word in inline.paths_at_risk(code, environment):
        if path := _located(word, folder):
            yield Target("guess", path)
    for line in inline.lines_run(code) if depth < _DEEPEST_SCRIPT else ():
        for target in line_targets(line, folder, environment, depth + 1):  # any text can be among them
            if target.role in ("write", "delete", "guess"):
                yield target._replace(role="guess")
    yield from patch_targets(code.replace("\\n", "\n"), folder) if "*** Begin Patch" in code else ()


def patch_targets(patch: str, folder: str) -> Iterator[Target]:
    """The targets of a patch in the form of `apply_patch`, or of a unified diff."""
    paths = [effect.path for effect in patch_effects(patch, ".")]
    paths += [path for pair in DIFF_HEADER.findall(patch) for path in pair] if not paths else []
    return (Target("write", path if path[0] == "~" else posixpath.join(folder, path)) for path in paths)


def folder_after(line: str, folder: str, environment: Mapping[str, str]) -> str | None:
    """The folder in which a line leaves its shell, if that can be told."""
    steps = parse(f"{line}\n:", folder, environment)
    return steps[-1].command.cwd if steps else folder


def _sources_of_paths(line: str, steps: list[Step], folder: str) -> Iterator[tuple[str, str | None]]:
    """The words from which a line may get a path as it runs: by a command's output, an argument or a variable."""
    functions = re.findall(r"(\w+) *\(\) *\{", line)
    for step in steps:
        found = step.arguments
        if step.command.piped_out or step.follows == "$(" or step.opens or found.program in functions:
            yield from ((word, step.command.cwd) for word in found.operands)
        if "xargs" in found.wrappers:
            yield from ((word, step.command.cwd) for word in (step.document or "").split())
        if found.program == "pwd":
            yield ".", step.command.cwd
    yield from ((word, folder) for word in re.findall(r"\w=[\"']?((?:\.\.|~|/)[^\s;\"']*)", line))
    if _PARENT.search(line):
        yield "..", folder


def _located(word: str, folder: str | None) -> str | None:
    """The path that `word` names, with `_` for a later part that only running the shell could tell."""
    if word.startswith(("$", "`")):
        return locate(word, folder) or locate(re.sub(r"(?<=/)[^/]*[$`][^/]*", "_", word), folder)
    word = EXPANSION.sub("_", word)
    if not locate(word, folder):
        return None
    return word if word.startswith(("/", "~")) else posixpath.join(folder or "", word)


def _printed(step: Step) -> str:
    return step.document or printed(step, None) or ""


def _words(step: Step) -> Iterator[_Word]:
    found = step.arguments
    for use, word, folder in uses_of(step):
        word = word.replace("{}", "$input") if "xargs" in found.wrappers else word
        if use != "read":
            yield _Word("write", word, folder, _printed(step)) if use == "write" else _Word("delete", word, folder)
    if step.opens:
        return
    if found.program == "apply_patch":
        yield from (_Word("write", effect.path, found.folder) for effect in effects_of(step))
    elif found.program == "patch" or (found.program, found.subcommand) == ("git", "apply"):
        yield from (_Word("write", each.path, found.folder) for each in patch_targets(step.document or "", "."))
    if "/" in step.command.program:
        yield _Word("script", step.command.program, step.command.cwd)
    yield from (_Word(role, word, found.folder) for role, word in _of_program(step))
    if found.program in ("ln", "cp") and found.has("-s", "--symbolic", "--symbolic-link") and found.operands:
        *sources, place = found.operands if len(found.operands) > 1 else (*found.operands, ".")
        yield from (_Word("link", place, found.folder, source) for source in sources)


def _of_program(step: Step) -> Iterator[tuple[Role, str]]:
    found, name = step.arguments, family(step.arguments.program)
    yield from (("write", word) for word in writers.outputs(found))
    if name == "find":
        yield from (("write", path) for path in found_by(found) if found.has("-execdir"))
    if writers.only_reads(found):
        return
    is_fed = "xargs" in found.wrappers and not step.given
    if (changed := writers.changed_operands(found, [*found.operands, *step.given])) is not None:
        role: Role = "delete" if name == "ln" and found.has("-f") else "write"  # it replaces a link
        yield from ((role, word) for word in [*changed, *["$input"] * is_fed])
        return
    operands: Sequence[str] = [*found.operands, *step.given]
    if name in SHELLS or name in writers.INTERPRETERS or name in ("source", "."):
        if any(inline.code_of(step)):
            is_writing = any(map(inline.writes, inline.code_of(step)))
            yield from (("guess", word) for word in [".", *operands] if is_writing and "\n" not in word)
            return
        yield from (("script", word) for word in operands[:1])
        yield from (("given", word) for word in operands[:1] if name in SHELLS)  # it may begin by going to its folder
        operands = operands[1:]
    yield "guess", "."
    if name == "git":
        yield from (("write", word) for word in writers.git_places(step.command.args, found))
    values = (value for _, value in found.options if value)
    assigned = (word.partition("=")[2] for word in (*found.variables, *operands) if not word.startswith("PATH="))
    yield from (("given", word) for word in (*operands, *values, *assigned) if word)
