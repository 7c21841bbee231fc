"""A text as its reader would see it, without the colours of a terminal and the escapes of JSON."""

import re
from bisect import bisect_left, bisect_right

_STYLE, _SPELT_OUT = r"\[[0-9;]*[mK]", r"(?:u001[bB]|x1[bB]|033|e)"
COLOUR = rf"(?:\x1b|\\+{_SPELT_OUT}){_STYLE}"

# `re` is five times as quick when each alternative begins with one plain character.
_CODE = re.compile(rf"""\x1b{_STYLE}|\\\\{{0,7}}(?:{_SPELT_OUT}{_STYLE}|([nrt"'/])|u([0-9a-cA-C][0-9a-fA-F]{{3}}))""")
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}


class PlainText:
    """The plain `text` of a raw one, and the way back to places in that."""

    def __init__(self, raw: str) -> None:
        self._raw = raw
        self._places: list[int] = []  # of the replacements, in `text`
        self._shifts = [0]  # how much has been left out before the first, and after each
        self.text = _CODE.sub(self._replaced, raw) if "\\" in raw or "\x1b" in raw else raw

    def _replaced(self, code: re.Match[str]) -> str:
        plain = _LETTERS.get(code[1], code[1]) if code[1] else chr(int(code[2], 16)) if code[2] else ""
        if plain == "\n" and len(code[0]) == 4:  # a shell's backslash, and then the line break
            plain = "\\\n"
        self._shifts.append(self._shifts[-1] + len(code[0]) - len(plain))
        self._places.append(code.end() - self._shifts[-1] - len(plain))
        return plain

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """The place of `text[start:end]` in the raw text, without the colours around it."""
        first = start + self._shifts[bisect_left(self._places, start)]
        while (code := _CODE.match(self._raw, first)) and not code.lastindex:
            first = code.end()
        return first, end + self._shifts[bisect_right(self._places, end - 1)]
