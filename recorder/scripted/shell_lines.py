"""The shell lines that stand for a script's reading tools, on an agent that lacks them."""

import shlex
from pathlib import Path

from recorder.normalize.jsontext import as_integer, as_text
from tracestore.cases.script import ScriptedCall

_LINES_READ = 2000


def reading_line(call: ScriptedCall, folder: Path) -> str | None:
    """Return the line that reads, lists or searches as `call` would in `folder`; None for any other tool."""
    args = call.args
    path, pattern = as_text(args.get("filePath") or args.get("path")) or ".", as_text(args.get("pattern")) or ""
    operand = f"./{path}" if path.startswith("-") else path
    match call.tool:
        case "list" | "read" if call.tool == "list" or (folder / path).is_dir():
            words = ["ls", operand]
        case "read" if args.keys() & {"offset", "limit"}:
            first, count = as_integer(args.get("offset")) or 1, as_integer(args.get("limit")) or _LINES_READ
            words = ["sed", "-n", f"{first},{first + count - 1}p", operand]
        case "read":
            words = ["cat", operand]
        case "glob":
            words = ["rg", "--files", "--glob", pattern, operand]
        case "grep":
            only = ["--glob", include] if (include := as_text(args.get("include"))) else []
            words = ["rg", "-n", *only, "-e", pattern, operand]
        case _:
            return None
    return shlex.join(words)
