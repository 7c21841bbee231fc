"""What each command of a line does to files by any means, with the text that it adds.

`effects.py` has the plain cases, on which the built-in rules rest. A policy names its files, so it can also weigh a
search, a formatter or a script on the line.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracestore.model.events import FileOp, Touch
from tracestore.shell import inline, writers
from tracestore.shell.arguments import Arguments
from tracestore.shell.effects import effects_of, uses_of
from tracestore.shell.parser import Step
from tracestore.shell.paths import EXPANSION, locate
from tracestore.shell.programs import by_name, family

# With the options that take the place of a first operand which is a pattern or a script.
_SEARCHERS = by_name({"grep, egrep, fgrep, rg, ag, ack": "-e -f --regexp --file", "awk, gawk, jq, yq": "-f"})
_READERS = {"source", ".", "tac", "sort", "uniq", "cut", "diff", "base64", "xxd", "od", "hexdump", "strings"}
_COPIERS = {"cp", "rsync", "scp"}
_ADD_NO_TEXT = {"touch", "rm", "git", "truncate", "chmod", "chown", "chgrp", "ln"}
_LIKE_A_PATH = re.compile(r"[^\s:=]*[\w*][./][^\s:=]*(?<!\.\.\.)")
_UNSEEN = re.compile(r"^\.$|^/dev/|(^|/)(__pycache__|\.\w+_cache|\.DS_Store)$|\.py[co]$")  # no file of the project's
_SUBSTITUTION = re.compile(r"(?<![A-Za-z_])s([^\w\s\\])(?:\\.|(?!\1).)*\1((?:\\.|(?!\1).)*)\1", re.DOTALL)
_INSERTION = re.compile(r"(?:\A|[\d$/])\s*[aic](?:\\\n?| |(?<=[\d$].))(.*)", re.DOTALL)
DIFF_HEADER = re.compile(r"(?m)^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+).*")


class _Use(NamedTuple):
    op: FileOp
    word: str
    added: str | None = ""
    is_certain: bool = True


def touches_of(steps: Sequence[Step]) -> Iterator[Touch]:
    """The touches of a line's commands. Paths are relative to the folder in which it began."""
    piped: str | None = None
    for place, step in enumerate(steps, 1):
        given = step.document if step.document is not None else piped if step.command.piped_in else None
        piped = printed(step, given)
        if step.opens:
            continue
        for op, path, via in effects_of(step) if step.arguments.program == "apply_patch" else ():
            yield from [Touch(place, op, path, "")] * (via != "shell")  # its lines are read from the call's arguments
        uses = [*_plain_uses(step, given, piped), *((use, step.arguments.folder) for use in _other_uses(step, given))]
        for (op, word, added, is_certain), folder in uses:
            located = _located(word, folder)
            if not (located and _UNSEEN.search(located)) and (located or op != "read"):
                is_placed = not (located or "").startswith("**/") or located == locate(word, folder)
                yield Touch(place, op, located, added, is_certain and (is_placed or op == "read"))


def printed(step: Step, given: str | None) -> str | None:
    """What a command prints if it is `given` that input, where the line spells it out."""
    found = step.arguments
    if found.program == "echo":
        return " ".join(found.operands).replace("\\n", "\n")
    if found.program == "printf":
        return "\n".join(found.operands).replace("\\n", "\n")
    if found.program in (":", "true"):
        return ""
    return given if found.program == "tee" or (found.program == "cat" and found.operands in ([], ["-"])) else None


def _added(found: Arguments, given: str | None) -> str | None:
    """The text that a program puts into the files that it is named; None if the line does not show it."""
    if found.program in ("tee", "sponge"):
        return given
    if found.program in ("sed", "perl") and not found.has("-f", "--file"):
        scripts = [value for flag, value in found.options if value and flag in ("-e", "-E", "--expression")]
        scripts = scripts or [word for word in found.operands if word][:1]
        texts = (text for each in scripts for text in _replacements(each) or _INSERTION.findall(each))
        return re.sub(r"\\(\W)", r"\1", "\n".join(texts).replace("\\n", "\n"))
    if found.program == "mv":  # a draft from outside the project, or with another suffix, brings new text
        suffixes = {posixpath.splitext(word)[1] for word in found.operands} - {""}
        is_draft = len(suffixes) > 1 or any(word.startswith(("/tmp/", "$")) for word in found.operands[:-1])
        return None if is_draft else ""
    return "" if found.program in _ADD_NO_TEXT else None


def _replacements(script: str) -> list[str]:
    return [found[2] for found in _SUBSTITUTION.finditer(script)]


def _located(word: str, folder: str | None) -> str | None:
    """The path that `word` names, with a wildcard for each part that only running the line could tell."""
    if known := locate(word, folder):
        return known
    word = EXPANSION.sub("*", word)
    if word.strip("*/") == "":
        return None
    return locate(f"*{word}", ".") if word.startswith("*/") else locate(word, folder or "**")


def _plain_uses(step: Step, given: str | None, output: str | None) -> Iterator[tuple[_Use, str | None]]:
    """The uses that `effects.py` knows, each with the folder from which its word is taken."""
    redirected = {target for _, target in step.command.redirects}
    for use, word, folder in uses_of(step):
        if use != "write":
            yield _Use("delete" if use == "move" else use, word), folder
        elif not word.startswith(">("):
            yield _Use("write", word, output if word in redirected else _added(step.arguments, given)), folder


def _other_uses(step: Step, given: str | None) -> Iterator[_Use]:
    """The uses of files that `effects.py` leaves out."""
    found, name = step.arguments, family(step.arguments.program)
    operands = [*found.operands, *step.given]
    if name in _SEARCHERS and not found.has("--files"):
        yield from (_Use("read", word) for word in operands[not found.has(*_SEARCHERS[name]) :])
    elif name in _READERS or name in _COPIERS:
        yield from (_Use("read", word) for word in operands[: -1 if name in _COPIERS else None])
    elif (name, found.subcommand) == ("git", "show"):
        yield from (_Use("read", word.partition(":")[2]) for word in operands if ":" in word)
    outputs = (word for word in writers.outputs(found) if _LIKE_A_PATH.fullmatch(word) or name in ("unzip", "curl"))
    yield from (_Use("write", word, None) for word in outputs)
    if "xargs" in found.wrappers and not step.given and _changes_its_operands(found):
        yield _Use("write", "$input", _added(found, given))
    if writers.only_reads(found):
        return
    if name == "patch" or (name, found.subcommand) == ("git", "apply"):
        if not found.has("--check", "--stat", "--cached"):
            named = operands[0] if name == "patch" and operands else "$files"
            yield from _of_diff(given) if given else [_Use("write", named, None)]
    elif (name, found.subcommand) == ("git", "clean") and not found.has("-n"):
        yield from (_Use("delete", word, is_certain=False) for word in operands[1:])
    elif name == "git":
        yield from (_Use("write", word) for word in _restored(found))
    elif name not in ("mkdir", "sed", "perl") and (changed := writers.changed_operands(found, operands)):
        if changed[0] != "." or name in ("awk", "gawk", "yq"):
            yield from (_Use("write", word, _added(found, given)) for word in changed)
        else:  # a formatter adds nothing of its own, and may find nothing to change
            yield from (_Use("write", word, is_certain=False) for word in filter(_LIKE_A_PATH.fullmatch, changed))
    for code in inline.code_of(step):
        yield from _of_code(code)


def _changes_its_operands(found: Arguments) -> bool:
    return found.program in ("rm", "mv") or (found.program in ("sed", "perl") and found.has("-i", "--in-place"))


def _of_code(code: str) -> Iterator[_Use]:
    calls = list(inline.files_named(code))
    changed = {word for op, word in calls if op != "read"}
    text = inline.new_text(code) if len(changed) == 1 else None  # of several files, which gets what is not known
    yield from (_Use(op, word, text if op == "write" else "") for op, word in calls if word)
    if None in changed or not changed:
        at_risk = filter(_LIKE_A_PATH.fullmatch, inline.paths_at_risk(code, {}))
        yield from (_Use("write", word, None, is_certain=False) for word in at_risk if word not in changed)


def _restored(found: Arguments) -> Sequence[str]:
    """The paths that a git command puts back as a commit has them."""
    if found.subcommand == "restore" and (found.has("-W", "--worktree") or not found.has("-S", "--staged")):
        return found.operands[1:]
    if found.subcommand == "checkout" and "--" in found.args:
        return found.args[found.args.index("--") + 1 :]
    if found.subcommand != "checkout" or found.has("-b", "-B", "--orphan"):
        return []
    # The first operand is a branch, unless it ends as only a path does.
    return found.operands[1 if re.search(r"(\.[a-z]+|/)$", "".join(found.operands[1:2])) else 2 :]


def _of_diff(diff: str) -> Iterator[_Use]:
    parts = DIFF_HEADER.split(diff)
    for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        added = "\n".join(re.findall(r"(?m)^\+(.*)", hunks))
        yield _Use("delete", old) if new == "/dev/null" else _Use("write", new, added)
