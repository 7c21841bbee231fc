"""A script in another language, as in `python -c`, read for the paths that it spells out. It is not parsed."""

import re
from collections.abc import Iterator, Mapping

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


def writes(code: str) -> bool:
    """Whether a script has a call that can change a file."""
    return bool(_WRITE.search(code))


def paths_at_risk(code: str, environment: Mapping[str, str]) -> Iterator[str]:
    """The paths in a script that writes, less those that it plainly only reads."""
    if not writes(code):
        return
    for found in _LITERAL.finditer(code):
        text, before = found[found.lastindex or 0].lstrip("> "), code[max(0, found.start() - 40) : found.start()]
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
