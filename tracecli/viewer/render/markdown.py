"""An agent's Markdown as HTML. The parser only finds the structure; every tag and attribute is written here.

HTML in the text stays text, an image is never loaded, and only an http or https address becomes a link.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from tracecli.viewer.render.text import marked, printable

_LONGEST = 50_000  # characters; a longer text is shown as it is
# A reviewer must see all that was said. A reference's definition would vanish, and so would a path's backslashes.
_LOSSY = ["reference", "image", "entity", "escape"]
_PARSER, _WITHOUT_TABLES = (MarkdownIt("js-default").disable(rules) for rules in (_LOSSY, [*_LOSSY, "table"]))
_BLOCKS = {"p", "ul", "li", "blockquote", "strong", "em", "s", "table", "thead", "tbody", "tr", "th", "td"}


def markdown(text: str, wanted: str = "") -> Markup:
    if len(text) > _LONGEST:
        return Markup('<p class="text">%s</p>') % marked(text, wanted)
    tokens = _PARSER.parse(text)
    return Markup().join(_html(_WITHOUT_TABLES.parse(text) if _drops_cells(text, tokens) else tokens, wanted))


def inline_markdown(text: str) -> Markup:
    return Markup().join(_html(_PARSER.parseInline(text), ""))


def _drops_cells(text: str, tokens: Sequence[Token]) -> bool:
    """Whether a table's row has more cells than its head, as where a command in it has a pipe."""
    lines, width = re.split(r"\r\n?|\n", text), 0
    for before, token in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            cells = len(re.split(r"(?<!\\)\|", lines[token.map[0]].strip().strip("|")))
            width = cells if before.type == "thead_open" else width
            if cells > width:
                return True
    return False


def _html(tokens: Sequence[Token], wanted: str) -> Iterator[Markup]:
    link_end = Markup()
    for token in tokens:
        opens = token.nesting == 1
        if token.type == "inline":
            yield from _html(token.children or (), wanted)
        elif token.type == "link_open":
            start, link_end = _link(str(token.attrs["href"]), str(token.attrs.get("title", "")))
            yield start
        elif token.type == "link_close":
            yield link_end
        elif token.type in ("heading_open", "heading_close"):  # the page's own headings are its outline
            yield Markup('<p class="title">' if opens else "</p>")
        elif token.tag in ("em", "strong") and "_" in token.markup:  # far more often a name such as __init__.py
            yield Markup(token.markup)
        elif token.tag == "ol":
            yield Markup('<ol start="%d">') % token.attrs.get("start", 1) if opens else Markup("</ol>")
        elif token.tag in _BLOCKS:
            yield Markup("" if token.hidden else f"<{token.tag}>" if opens else f"</{token.tag}>")
        elif token.tag in ("br", "hr"):
            yield Markup(f"<{token.tag}>")
        elif token.tag == "code":
            yield marked(token.info if len(token.info.split()) > 1 else "", wanted)  # more than a language's name
            yield Markup("<pre>%s</pre>" if token.block else "<code>%s</code>") % marked(token.content, wanted)
        else:
            yield marked(token.content, wanted)


def _link(address: str, title: str) -> tuple[Markup, Markup]:
    told = printable(f"{address} {title}".strip())
    if address.lower().startswith(("http://", "https://")):
        return Markup('<a href="%s" title="%s" rel="noreferrer" target="_blank">') % (address, told), Markup("</a>")
    return Markup('<span class="path" title="%s">') % told, Markup("</span>")
