"""The parser that splits a shell line into its simple commands."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from tracestore.model.events import Command, Redirect

_parser = Parser(Language(tree_sitter_bash.language()))
_SHELLS = {"sh", "bash", "zsh", "dash"}
_SHELL_RUNNERS = {"sudo", "env", "nohup", "time", "timeout", "xargs", "find"}
_OWN_DIRECTORY = {"subshell", "command_substitution", "process_substitution"}
_QUOTING = re.compile(r"""["'\\]""")
_PLAINLY_QUOTED = re.compile(r"""'[^']*'|"[^"\\]*\"""")
_DEEPEST_SHELL = 3
_LONGEST_LOOP = 50


def parse(line: str, cwd: str | None = ".", depth: int = 0) -> tuple[Command, ...]:
    """The simple commands of `line` in source order, with those inside `$(...)` and `sh -c '...'`.

    Broken syntax gives what can be made out.
    """
    commands: list[Command] = []
    outer: list[tuple[int, str | None]] = []  # where each open subshell ends, and the directory to go back to
    for node in _walk(_parser.parse(line.encode()).root_node):
        while outer and node.start_byte >= outer[-1][0]:
            cwd = outer.pop()[1]
        if (kind := node.type) in _OWN_DIRECTORY:
            outer.append((node.end_byte, cwd))
        elif kind == "command" and (name := node.child_by_field_name("name")):
            command = _command(node, _word(name), cwd)
            commands += _unrolled(command, node)
            if command.program in ("cd", "pushd", "popd"):
                cwd = locate(command.args[-1], cwd) if command.args and command.args[-1] != "-" else None
            elif (script := _inline_script(command)) and depth < _DEEPEST_SHELL:
                commands += parse(script, cwd, depth + 1)
    return tuple(commands)


def locate(word: str, cwd: str | None) -> str | None:
    """The path that `word` names from `cwd`; None if only running the shell could tell."""
    if not word or "$" in word or "`" in word or word.startswith(("<(", ">(")):
        return None
    if word.startswith(("/", "~")):
        return posixpath.normpath(word)
    return None if cwd is None else posixpath.normpath(posixpath.join(cwd, word))


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]  # not recursive: a long `&&` chain is a deep tree
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def _command(node: Node, program: str, cwd: str | None) -> Command:
    args = [_word(argument) for argument in node.children_by_field_name("argument")]
    redirect_nodes = node.children_by_field_name("redirect")
    piped_in = piped_out = False
    # The grammar hangs `a && b > f` on the whole list, though it redirects `b` alone.
    while (parent := node.parent) and parent.type not in ("command_substitution", "process_substitution"):
        if parent.type == "pipeline":
            piped_in |= node.prev_sibling is not None
            piped_out |= node.next_sibling is not None
        if parent.type == "heredoc_redirect" or (parent.type in ("pipeline", "list") and node.next_sibling):
            break
        if parent.type == "redirected_statement":
            redirect_nodes += parent.children_by_field_name("redirect")
        node = parent

    redirects = []
    for redirect in redirect_nodes:
        if redirect.type == "heredoc_redirect":
            redirects.append(Redirect("<<", ""))
            redirect_nodes += redirect.children_by_field_name("redirect")  # `cat <<EOF > file`
            piped_out |= any(child.type == "pipeline" for child in redirect.children)
        elif targets := redirect.children_by_field_name("destination"):
            operator = _source(redirect)[: targets[0].start_byte - redirect.start_byte].strip()
            redirects.append(Redirect(operator, _word(targets[0])))
            args += map(_word, targets[1:])  # `echo > file more words`
    return Command(program, tuple(args), tuple(redirects), piped_in, piped_out, cwd)


def _unrolled(command: Command, node: Node) -> list[Command]:
    """`command` once for each value, if it uses the variable of a short loop over plain words; else once."""
    loop = node.parent if any("$" in arg for arg in command.args) else None
    while loop and loop.type != "for_statement":
        loop = loop.parent
    if not loop or not (variable := loop.child_by_field_name("variable")):
        return [command]
    values = [_word(value) for value in loop.children_by_field_name("value")]
    name = re.escape(_source(variable))
    pieces = [re.split(rf"\$(?:{name}\b|\{{{name}\}})", arg) for arg in command.args]
    if not 0 < len(values) <= _LONGEST_LOOP or re.search(r"[$`{]", "".join(values)) or max(map(len, pieces)) == 1:
        return [command]
    return [command._replace(args=tuple(value.join(parts) for parts in pieces)) for value in values]


def _inline_script(command: Command) -> str | None:
    words = [command.program, *command.args]
    runners = words if command.program in _SHELL_RUNNERS else words[:1]
    start = next((place for place, word in enumerate(runners) if posixpath.basename(word) in _SHELLS), len(words))
    pairs = pairwise(words[start:])
    return next((script for flag, script in pairs if re.fullmatch(r"-[a-z]*c", flag)), None)


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: Node) -> str:
    """A word's text without its quotes."""
    source = _source(node)
    if not _QUOTING.search(source):
        return source
    if _PLAINLY_QUOTED.fullmatch(source):  # shlex is slow
        return source[1:-1]
    try:
        words = shlex.split(source)
    except ValueError:
        return source
    return words[0] if len(words) == 1 else source
