"""Stored text for a page: without a terminal's codes, and with what is searched for marked."""

import re

from markupsafe import Markup, escape

from tracecli.output.terminal import safe
from tracecli.viewer.data.search import STYLING


def plain(text: str) -> str:
    """A program's output without its colours, and with one kind of line end."""
    return re.sub(STYLING, "", text).replace("\r\n", "\n")


def printable(text: str) -> str:
    return safe(text, keep="\n\t")


def marked(text: str, wanted: str = "") -> Markup:
    parts = re.split(f"({re.escape(wanted)})", text, flags=re.IGNORECASE) if wanted else [text]
    pieces = (escape(printable(part)) for part in parts)
    return Markup().join(Markup("<mark>%s</mark>") % piece if n % 2 else piece for n, piece in enumerate(pieces))
