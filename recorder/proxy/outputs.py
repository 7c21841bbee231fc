"""What a call tells of its output: who wrote it, and which of its lines come in no set order."""

import re
from itertools import groupby
from typing import Literal

from recorder.proxy.calls import PlayedCall
from recorder.proxy.noise import Source
from tracestore.shell.parser import Step, parse

# In any order come all its `lines`, or the `files` that it lists or has found lines in.
Order = Literal["fixed", "files", "lines"]

_FILE_TOOLS = ("read", "grep", "skill")
_ORDER_OF_TOOLS: dict[str, Order] = {"glob": "lines", "list": "lines", "grep": "files"}
_MAKING = {"task", "team", "process", "create", "new", "spawn"}
_READERS = {"cat", "sed", "nl", "sort", "uniq", "wc", "jq", "md5sum", "sha1sum", "sha256sum"}
_FILTERS = {"cd", "head", "tail", "cut", "grep", "rg"}
_NEW_IDS = re.compile(r"\b(?:uuidgen|uuid[147]\(|randomUUID\(|random/uuid)")
# A line's file, or the task that a runner of parallel tasks names before it.
_FILE_LINE = re.compile(r"(\[[\w:.-]+\]) |(\S[^:]*?)(?:[:-]\d+[:-]|:)|(\S*[./]\S+)$|[\d.]+\w?\s+(\S*/\S+)$")
_IS_PATH = re.compile(r".*[/.]\w.*|\w*file|[A-Z]{6,}|\[.+\]")


def nature(call: PlayedCall) -> tuple[Source, Order]:
    """The source of a call's output, and its order."""
    line = call.line or "\n".join(each.line for each in call.within if each.line)
    if not line:
        source: Source = "file" if call.tool in _FILE_TOOLS else "maker" if call.verbs & _MAKING else "output"
        return source, _ORDER_OF_TOOLS.get(call.tool, "fixed")
    steps = [step for step in parse(line) if not step.opens]
    programs = {step.arguments.program for step in steps}
    source = "output" if not programs or programs - _READERS - _FILTERS else "file"
    source = "maker" if _NEW_IDS.search(line) else source
    source = "commit" if any(step.arguments.subcommand == "commit" for step in steps) else source
    orders = {_order(step) for number, step in enumerate(steps) if not _is_sorted(steps[number:])} - {"fixed"}
    if not orders:
        return source, "fixed"
    # Beside what other commands print, only lines that begin with a path can be told to be a search's.
    is_alone = all(step.arguments.program in _FILTERS or _order(step) != "fixed" for step in steps)
    return source, "lines" if is_alone and orders == {"lines"} else "files"


def in_order(lines: list[str], order: Order) -> list[str]:
    """`lines` sorted as far as their order means nothing. The lines that were found in one file keep theirs."""
    if order != "files":
        return sorted(lines) if order == "lines" else lines
    keyed: list[tuple[str, str]] = []
    for line in lines:
        found = _FILE_LINE.match(line)
        path = found[found.lastindex or 0] if found else ""
        if line[:1].isspace() or line in ("", "--"):  # it belongs to the file above, or parts that from the next
            path = keyed[-1][0] if keyed else ""
        elif not _IS_PATH.fullmatch(path):
            path = ""
        if not path or line not in ("", "--"):
            keyed.append((path, line))
    runs = (sorted(run, key=lambda each: each[0]) for _, run in groupby(keyed, lambda each: bool(each[0])))
    return [line for run in runs for _, line in run]


def _order(step: Step) -> Order:
    found = step.arguments
    match found.program:
        case "grep" | "egrep" if not found.has("-r", "-R", "--recursive"):
            return "fixed"
        case "rg" if (step.command.piped_in and "xargs" not in found.wrappers) or found.has("--sort", "--sortr"):
            return "fixed"
        case "grep" | "egrep" | "rg":
            return "lines" if found.has("-l", "-h", "--files", "--files-with-matches", "--no-filename") else "files"
        case "mise" | "concurrently":
            return "files"
        case "find" | "fd" | "du" | "env" | "printenv" | "jest" | "vitest" | "parallel":
            return "lines"
    is_unordered = {
        "ls": found.has("-U", "-f"),
        "cargo": found.subcommand in ("test", "build", "check"),
        "pytest": found.has("-n"),
        "make": found.has("-j"),
    }
    return "lines" if is_unordered.get(found.program) else "fixed"


def _is_sorted(steps: list[Step]) -> bool:
    """Whether the output of the first step is piped through `sort`."""
    for step in steps:
        if step.arguments.program == "sort" or not step.command.piped_out:
            return step.arguments.program == "sort"
    return False
