"""The header of a rule or a view: YAML in a comment before or after its query."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, Self

from pydantic import JsonValue, model_validator

from tracestore.errors import InputError, suggest
from tracestore.model.events import BlindSpot
from tracestore.userfiles import yamlfile
from tracestore.userfiles.spelling import is_like
from tracestore.userfiles.validation import Model, OneOrMore

Severity = Literal["error", "warning", "info"]

# A header may hold globs, so its end is the first of these that is there.
_BLOCKS = (
    r"/\*+[ \t]*\n(?:(?!\s/\*\s).)*?^[ \t]*\*+/[ \t]*$",
    r"/\*.*?(?<![/*])\*+/(?=\s|\Z|(?i:select|with|from)\b)",
    r"/\*.*?(?:\*/|\Z)",
)
_TOKEN = re.compile(
    rf"""(?P<block>{"|".join(_BLOCKS)})|(?P<lines>(?:^[ \t]*--[^\n]*\n?)+)|--[^\n]*|[\s;]"""
    r"""|(?P<code>'[^']*'|"[^"]*"|.[^-/'";\n]*)""",
    re.DOTALL | re.MULTILINE,
)
_FIRST_KEY = re.compile(r"(?:\s|#[^\n]*\n)*\{?\s*[\"']?([a-z_-]+)[\"']?:(?:\s|$)")
_ENTRY = re.compile(r"(?m)^( *)@?([\w-]+)(?: *[:=] *| +(?=(?:error|warning|info)$))(.*(?:\n\1(?: +\S|- ).*)*)")
_SENTENCE = re.compile(r"(?i)(?!select\b|with\b|from\b)[\w']+ [\w']")
_PROSE_KEYS = ("description", "reason", "columns")


class Header(Model):
    """The YAML in the comment at the top of a rule or a view."""

    description: str = ""
    columns: dict[str, str] = {}  # what each column of a view means
    reason: str = ""
    severity: Severity = "error"
    params: dict[str, JsonValue] = {}
    choices: dict[str, list[JsonValue]] = {}
    applies: str | None = None
    needs: OneOrMore[BlindSpot] = []
    internal: bool = False
    compares_traces: bool | None = None  # unless it says, a user's query is taken to

    @model_validator(mode="after")
    def _defaults_are_among_the_choices(self) -> Self:
        for name, choices in self.choices.items():
            if name not in self.params:
                raise ValueError(f"choices: there is no parameter '{name}'. {suggest(name, self.params).rstrip('.')}")
            default = self.params[name]
            for value in default if isinstance(default, list) else [default]:
                if value is not None and str(value) not in map(str, choices):
                    raise ValueError(f"params: {name} is {value!r}, which is not among its choices")
        return self


class _Comment(NamedTuple):
    """A comment at `start` to `end` of a file. `body` is without its marks, and has the file's own line numbers."""

    start: int
    end: int
    body: str
    is_block: bool

    @property
    def is_header(self) -> bool:
        """Whether it is all YAML, so that an unknown key in it is an error."""
        first = _FIRST_KEY.match(self.body)
        has_lines = "\n" in self.body.lstrip("\n")
        return bool(self.is_block and first and (has_lines or _is_key(first[1])))


def split_header(text: str, name: str) -> tuple[Header, str]:
    """A file's header, and its query. Blank lines stand for what is cut out, so that errors name the right line.

    With no header in its usual form, the header's keys are taken from the other comments around the query.
    """
    comments = _around_the_query(text, name)
    block = next((comment for comment in comments if comment.is_header), None)
    entries = [entry for comment in comments if comment is not block for entry in _entries(comment.body)]
    if not block:
        lines = [""] * (text.count("\n") + 1)
        for line, _, entry in entries:
            lines[line : line + entry.count("\n") + 1] = entry.split("\n")
        return yamlfile.parse(Header, "\n".join(lines), name), text
    for line, key, _ in entries:
        if key not in _PROSE_KEYS:
            cause = f"{name}:{line + 1}: '{key}' is set outside the header."
            raise InputError(cause, "Move it into the header, or reword the comment.")
    blank = "\n" * text.count("\n", block.start, block.end)
    return yamlfile.parse(Header, block.body, name), text[: block.start] + blank + text[block.end :]


def _around_the_query(text: str, name: str) -> list[_Comment]:
    """The comments before a file's first code and after its last, but for a `--` at the end of a line of code."""
    before: list[re.Match[str]] | None = None
    latest: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if token["code"]:
            before, latest = latest if before is None else before, []
        elif token["block"] and not token["block"].endswith("*/") and token.end() == len(text):
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"{name}:{line}: this comment does not end.", "End it with */.")
        elif token["block"] or token["lines"]:
            latest.append(token)
    return [_comment(token, text) for token in (*(before or ()), *latest)]


def _comment(token: re.Match[str], text: str) -> _Comment:
    if token["lines"]:
        body = re.sub(r"(?m)^[ \t]*--+", "", token[0])
    else:
        first, *rest = re.sub(r"\A/\*+!?|\*+/[ \t]*\Z", "", token[0]).split("\n")
        if all(line.lstrip().startswith("*") for line in rest if line.strip()):
            rest = [line.lstrip().removeprefix("*") for line in rest]
        following = textwrap.dedent("\n".join(rest))
        if first.rstrip().endswith((":", "|", ">")):  # what follows is its value, so its indent counts
            following = "\n".join(rest)
        body = f"{first.strip()}\n{following}" if rest else first.strip()
    return _Comment(*token.span(), "\n" * text.count("\n", 0, token.start()) + body, bool(token["block"]))


def _entries(body: str) -> Iterator[tuple[int, str, str]]:
    """The line, key and YAML of each part of a comment that sets a header's key, or one that is nearly that."""
    start = 0
    while found := _ENTRY.search(body, start):
        indent, key, value = found[1], found[2].lower().replace("-", "_"), found[3]
        entry = f"{key}: {value}".replace(f"\n{indent}", "\n")
        is_set = _is_prose(entry) if key in _PROSE_KEYS else _is_key(key) and not _SENTENCE.match(value)
        if is_set and not any(is_like(key, prose) and key != prose for prose in _PROSE_KEYS):
            yield body.count("\n", 0, found.start()), key, entry
        start = found.end() if is_set else found.start(3)


def _is_prose(entry: str) -> bool:
    """Whether `entry` is a valid description, reason or list of columns. If not, it is a remark."""
    with suppress(InputError):
        return bool(yamlfile.parse(Header, entry, ""))
    return False


def _is_key(word: str) -> bool:
    return any(is_like(word, key) for key in Header.model_fields)
