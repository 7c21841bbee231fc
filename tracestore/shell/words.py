"""The words of a parsed shell line, without their quotes and with its plain variables filled in."""

import re
import shlex
from collections.abc import Iterator, Mapping

from tree_sitter import Node

_QUOTING = re.compile(r"""["'\\]""")
_PLAINLY_QUOTED = re.compile(r"""'[^']*'|"[^"\\]*\"""")
# In a Unix shell a backslash before a letter escapes nothing, so only a Windows path has one there.
_WINDOWS_PATH = re.compile(r"""(?:\.\.?\\|[^"'\\\s]+\\\w)[^"'\s]*""")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-?][^{}]*)?\})")
_GAP = "\ue000"  # stands for a value while the quotes around it are removed
_LONGEST_WORD = 10_000  # `a=$a$a`, repeated, would fill memory


def walk(root: Node) -> Iterator[Node]:
    """`root` and the named nodes under it, in source order."""
    pending = [root]  # not recursive: a long `&&` chain is a deep tree
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def words_of(node: Node, variables: Mapping[str, str]) -> list[str]:
    """The words that `node` becomes: several if it is an unquoted variable that holds several."""
    word = word_of(node, variables)
    return word.split() if node.type in ("simple_expansion", "expansion") and "$" not in word else [word]


def word_of(node: Node, variables: Mapping[str, str]) -> str:
    source = source_of(node)
    if not variables or "$" not in source or _GAP in source:
        return _unquoted(source)
    text, pieces, values, end = node.text or b"", [], [], 0
    for part in walk(node):
        is_variable = part.type in ("simple_expansion", "expansion") and part.start_byte - node.start_byte >= end
        if is_variable and (used := _VARIABLE.search(source_of(part))) and (name := used[1] or used[2]) in variables:
            # Within quotes, the grammar counts the space before a variable as part of it.
            if used.string[: used.start()].strip() or used.end() < len(used.string):
                continue
            pieces.append(text[end : part.start_byte - node.start_byte + used.start()])
            values.append(variables[name])
            end = part.end_byte - node.start_byte
    gapped = _unquoted(_GAP.encode().join([*pieces, text[end:]]).decode(errors="replace"))
    if sum(map(len, values)) > _LONGEST_WORD:
        return _unquoted(source)
    return "".join(piece + value for piece, value in zip(gapped.split(_GAP), [*values, ""], strict=False))


def _unquoted(source: str) -> str:
    if not _QUOTING.search(source) or _WINDOWS_PATH.fullmatch(source):
        return source
    if _PLAINLY_QUOTED.fullmatch(source):  # shlex is slow
        return source[1:-1]
    try:
        words = shlex.split(source)
    except ValueError:
        return source
    return words[0] if len(words) == 1 else source
