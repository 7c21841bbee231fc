"""The quick search, by RE2, for the few texts that need the finders."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from recorder.secrets import named
from recorder.secrets.finder import Finder
from recorder.secrets.plain import COLOUR
from tracestore.model.events import MARK

Suspects = dict[int, list[Finder]]  # the texts that may hold a secret or a mark, by position, with their finders

# Also straight after an escape. A text to screen begins with a line break.
_WORD_START = r"(?:[^A-Za-z0-9]|\\[nrt]|%[0-9A-F][0-9A-F]|\\u[02][0-9a-fA-F]{3})"


def screened(texts: list[str], finders: Sequence[Finder], patterns: Sequence[str]) -> Suspects:
    """The texts that a finder's hint or one of `patterns` matches. Other threads can run meanwhile."""
    column = pa.array(texts, pa.string_view()).cast(pa.large_string())  # spares a buffer that grows by doubling
    # Names are common, and in one pattern with the rest they would multiply RE2's states. The rest are rare.
    rare = [finder for finder in finders if finder is not named.FINDER]
    positions = _matching(column, _hints(rare), *patterns, COLOUR, rf"\Q{MARK}\E")
    needed: Suspects = {position: [named.FINDER] for position in _matching(column, _hints([named.FINDER]))}
    if positions:
        few = pc.replace_substring_regex(column.take(positions), COLOUR, "")
        found = [set(_matching(few, _hints([finder]))) for finder in finders]
        for number, position in enumerate(positions):
            needed[position] = [finder for finder, numbers in zip(finders, found, strict=True) if number in numbers]
    return dict(sorted(needed.items()))


def _hints(finders: Sequence[Finder]) -> str:
    at_words = "|".join(finder.hint for finder in finders if finder.hint)
    inner = [finder.inner_hint for finder in finders if finder.inner_hint]
    return "|".join([f"{_WORD_START}(?:{at_words})", *inner] if at_words else inner)


def _matching(column: Any, *patterns: str) -> list[int]:
    positions: list[int] = pc.indices_nonzero(pc.match_substring_regex(column, "|".join(patterns))).to_pylist()
    return positions
