"""A script in another language, as in `python -c`, read for the paths that it spells out. It is not parsed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from tracestore.model.events import FileOp
from tracestore.shell.parser import Step
from tracestore.shell.programs import family
from tracestore.shell.writers import INTERPRETERS

_LITERAL = re.compile(
    r'''"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|`((?:\\.|[^`\\])*)`''', re.DOTALL
)
_WRITE = re.compile(
    r"""["'](?:[wax][bt+]{0,2}|r[bt]?\+b?)["']\s*[,)]|["']>|>\s*"|\bO_(?:WRONLY|RDWR|CREAT)|\bshutil\b|\bFileUtils\b"""
    r"|(?<!stdout\.)(?<!stderr\.)\b(?:write|append(?=File)|createWrite|file_put|unlink|rename|truncate|chmod|symlink"
    r"|mkdir|makedirs|rmdir|rmtree|rmSync|cpSync|copyFile|sqlite3\.connect|to_csv|to_json|to_parquet|savefig)"
    r"|\b(?:os|fs|File|Deno|promises)\.(?:remove|replace|rm|cp|delete|link)|\.(?:touch|save|rm)\(|\binplace\b"
)
_SPAWN = re.compile(r"\b(?:system|subprocess|popen|child_process|execSync|spawnSync|exec_command|shell_exec)\b")
_BEFORE_A_READ = re.compile(
    r"(?:\b(?:require|import|readFile\w*|read(?:_\w+|dir\w*)?|exists\w*|listdir|copy\w*|cpSync"
    r"|split|replace(?<!os\.replace)|\w*with|\w*strip)\(|\bfrom|\bpath\.(?:append\(|insert\(\d,))\s*[rf]?$"
)
_OPENING = re.compile(r"\b(?:open|Path)\(\s*[rf]?$")
_AFTER_A_READ = re.compile(r"""\s*(?:,\s*["']r[bt]?["']\s*)?(?:,\s*encoding=[^,)]*)?\)(?!\s*\.\s*(?!read))""")
_AFTER_A_FOLDER = re.compile(r"^(?:\$?\{[^}]*\})?/(?=\.\.)")  # as in `f"{cwd}/../a"`
_HOME = re.compile(r"\bPath\.home\(|\bhomedir\(|\bDir\.home\b")
_PARENT = re.compile(r"\bpardir\b|(?:cwd|resolve|absolute)\(\)\.parent|dirname\((?:os\.getcwd|process\.cwd)\(")
_VARIABLE = re.compile(r"""\b(?:environ(?:\.get)?|getenv|env|ENV)[.(\[{]["']?([A-Z_]+)""")
_PATH = re.compile(r"(?:\.\.|~|\$\{?(?:HOME|PWD)\}?)(?:/[^\n]*)?|/+[\w.][^\n]*|[\w.][\w./-]*")
_ARGUMENT = r"""\s*(?:r?["'`]([^"'`\n{}]+)["'`]|([A-Za-z_][\w.]*(?:\([^()]*\))?))\s*"""
_FILE_CALLS: dict[FileOp, re.Pattern[str]] = {
    "read": re.compile(
        rf"""\b(?:open|readFile(?:Sync)?)\({_ARGUMENT}(?:\)|,\s*(?:encoding|["'](?:r[bt]?|utf-?8)["']))"""
        rf"|(?:\bPath\({_ARGUMENT}\)|\b(\w+))\.read_(?:text|bytes)\("
    ),
    "write": re.compile(
        rf"""\bopen\({_ARGUMENT},\s*(?:mode=)?["'](?:[wax]|r[bt]?\+)"""
        rf"|\b(?:(?:write|append)File(?:Sync)?|(?:Bun|File)\.write)\({_ARGUMENT},"
        rf"|(?:\bPath\({_ARGUMENT}\)|\b(\w+))\.write_(?:text|bytes)\("
    ),
    "delete": re.compile(
        rf"\b(?:os\.remove|unlink(?:Sync)?|rmSync|rmtree)\({_ARGUMENT}[,)]|(?:\bPath\({_ARGUMENT}\)|\b(\w+))\.unlink\(\)"
    ),
}
_BINDING = re.compile(r"""\b(\w+)\s*=\s*(?:(?:pathlib\.)?Path\()?r?["'`]([^"'`\n{}]+)["'`]\)?\s*(?:[;\n]|$)""")
_BEFORE_OLD_TEXT = re.compile(r"(?:\b(?:replace|sub|index|find|count)\(|\bassert|\b(?:old|before)\w*\s*=)\s*[rf]?$")


def code_of(step: Step) -> Iterable[str]:
    """The script that an interpreter is given on the line."""
    found = step.arguments
    if found.program in ("awk", "gawk"):
        return found.operands[:1]
    if family(found.program) not in INTERPRETERS:
        return ()
    given = [code for flag, code in pairwise(found.args) if re.fullmatch(r"-\w{0,4}[ceEpr]|(?:--)?eval|--print", flag)]
    given = [code for code in given if not code.startswith("-") and re.search(r"[\s(]", code)]
    return given or ([step.document] if step.document and found.operands[:1] in ([], ["-"]) else [])


def files_named(code: str) -> Iterator[tuple[FileOp, str | None]]:
    """Each call that reads, writes or deletes a file, with its path if that is a literal or a variable set to one."""
    bindings = list(_BINDING.finditer(code))
    for op, pattern in _FILE_CALLS.items():
        for call in pattern.finditer(code):
            word = call[call.lastindex or 0]
            if code[call.start(call.lastindex or 0) - 1] in "\"'`":
                yield op, word
            else:
                yield op, next((b[2] for b in reversed(bindings) if b[1] == word and b.end() <= call.start()), None)


def new_text(code: str) -> str:
    """The strings of a script that it may write, which are all but those that it plainly looks for."""
    found = (each for each in _LITERAL.finditer(code) if not _BEFORE_OLD_TEXT.search(_before(each)))
    return "\n".join(each[each.lastindex or 0] for each in found).replace("\\n", "\n")


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 40) : found.start()]


def writes(code: str) -> bool:
    """Whether a script has a call that can change a file."""
    return bool(_WRITE.search(code))


def paths_at_risk(code: str, environment: Mapping[str, str]) -> Iterator[str]:
    """The paths in a script that writes, less those that it plainly only reads."""
    if not writes(code):
        return
    for found in _LITERAL.finditer(code):
        text, before = found[found.lastindex or 0].lstrip("> "), _before(found)
        text = _AFTER_A_FOLDER.sub("", text)
        opening = _OPENING.search(before)
        is_read = opening and _AFTER_A_READ.match(code, found.end())
        if is_read and opening and opening[0].startswith("Path"):
            is_read = re.match(r"\)\.read", code[found.end() :])
        if _PATH.fullmatch(text) and not is_read and not _BEFORE_A_READ.search(before):
            yield text
    yield from ["~"] * bool(_HOME.search(code)) + [".."] * bool(_PARENT.search(code))
    yield from (value for name in _VARIABLE.findall(code) if _PATH.fullmatch(value := environment.get(name, "")))


def lines_run(code: str) -> Iterator[str]:
    """The texts that a script may run as shell lines: each string, and each list of strings."""
    if not _SPAWN.search(code):
        return
    yield from (text for found in _LITERAL.finditer(code) if " " in (text := found[found.lastindex or 0]))
    for words in re.findall(r"""\[((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)++)\s*\]""", code):
        yield " ".join(found[0] for found in _LITERAL.finditer(words))
