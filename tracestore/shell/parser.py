"""The parser that splits a shell line into its simple commands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from tracestore.model.events import Command, Redirect
from tracestore.shell.arguments import Arguments, read_arguments
from tracestore.shell.find import commands_run_by, found_by
from tracestore.shell.paths import locate
from tracestore.shell.programs import SHELLS
from tracestore.shell.words import source_of, walk, word_of, words_of

_parser = Parser(Language(tree_sitter_bash.language()))
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_GROUPS = ("subshell", "compound_statement", "for_statement", "while_statement", "if_statement", "case_statement")
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "$(": "$(", "`": "$(", "<(": "$(", ">(": "$("}
_LONE_AMPERSAND = re.compile(r"(?<![&>|])&(?![&>])")
_DEEPEST_SHELL = 8
_LONGEST_LOOP = 50
_MOST_COMMANDS = 10_000  # after so many, loops and scripts are no longer opened


class Step(NamedTuple):
    """A simple command with how it is read. It `opens` if it is a shell whose script is the steps that follow.

    `given` are the paths that `find` pipes into it through `xargs`, and `document` is its here-document.
    `opened_in` has a folder for each redirection: that of `(cd a; ls) > b` is opened before the `cd`.
    """

    command: Command
    arguments: Arguments
    follows: str | None
    opens: bool = False
    given: Sequence[str] = ()
    document: str | None = None
    opened_in: Sequence[str | None] = ()


@dataclass(frozen=True, slots=True)
class _Shell:
    """The state of the shell at one point of a line. `cd -` leads to `previous`, and `popd` to the last `pushed`."""

    cwd: str | None
    variables: Mapping[str, str] = field(default_factory=dict)
    exported: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    depth: int = 0
    previous: str | None = None
    pushed: tuple[str | None, ...] = ()


class _Loop(NamedTuple):
    """A `for` loop. It has no `values` if they are many, or not plain words."""

    end_byte: int
    variable: str
    values: list[str]


def parse(line: str, cwd: str | None = ".", environment: Mapping[str, str] | None = None) -> list[Step]:
    """The simple commands of `line` in source order, with those inside `$(...)`, `sh -c '...'` and `find -exec`.

    Broken syntax gives what can be made out.
    """
    steps: list[Step] = []
    variables = environment or {}
    _add_script(steps, line, _Shell(cwd, variables, previous=variables.get("OLDPWD")))
    return steps


def _add_script(steps: list[Step], script: str, shell: _Shell) -> None:
    outer: list[tuple[int, _Shell]] = []  # where each open subshell ends, and the state to go back to
    loops: list[_Loop] = []
    groups: dict[int, str | None] = {}  # for each redirection of a whole group, the folder in which the group begins
    jobs: set[int] = set()  # the nodes that `&` sends to the background, each in a subshell
    has_jobs = _LONE_AMPERSAND.search(script)
    for node in walk(_tree(script.encode(errors="replace"))):
        while outer and node.start_byte >= outer[-1][0]:
            shell = outer.pop()[1]
        while loops and node.start_byte >= loops[-1].end_byte:
            loops.pop()
        if has_jobs:
            jobs.update(child.id for child, after in pairwise(node.children) if after.type == "&")
            if node.id in jobs:
                outer.append((node.end_byte, shell))
                shell = replace(shell, wrappers=(*shell.wrappers, "&"))
        if (kind := node.type) in _GROUPS:
            for redirect in _connections(node)[0]:
                groups.setdefault(redirect.id, shell.cwd)
        if kind == "subshell" or kind in _SUBSTITUTIONS:
            outer.append((node.end_byte, shell))
        elif kind == "variable_assignment" and node.parent and node.parent.type != "command":
            shell = _assigned(shell, node)
        elif kind == "for_statement" and node.child_by_field_name("variable"):
            loops.append(_loop(node, shell))
            shell = _without(shell, [loops[-1].variable])
        elif _is_command(node):
            for each in _rounds(node, shell, loops if len(steps) < _MOST_COMMANDS else ()):
                _add_step(steps, step := _step(node, each, groups), each)
            shell = _after(shell, step.arguments)


def _is_command(node: Node) -> bool:
    if node.type == "redirected_statement":
        body = node.child_by_field_name("body")
        return not body or body.type == "test_command"
    return node.type == "command" and bool(node.child_by_field_name("name"))


def _tree(script: bytes) -> Node:
    root = _parser.parse(script).root_node
    if b"\n" not in script or b"|" not in script:
        return root
    # After a pipeline of three, the grammar can take the next line for more arguments. A `;` ends it for certain.
    ends = [
        before.end_byte
        for node in walk(root)
        if node.type == "command"
        for before, after in pairwise(node.children)
        if b"\n" in re.sub(rb"\\\r?\n", b"", script[before.end_byte : after.start_byte + 1])
    ]
    pieces = (script[start:end] for start, end in pairwise([0, *sorted(ends), len(script)]))
    return _parser.parse(b";".join(pieces)).root_node if ends else root


def _add_step(steps: list[Step], step: Step, shell: _Shell) -> None:
    """Add `step`, and the commands that it runs in its turn."""
    found = step.arguments
    if "xargs" in found.wrappers and step.command.piped_in and steps:
        step = step._replace(given=found_by(steps[-1].arguments))
    steps.append(step)
    script = _script_of(found, step.document)
    if not (script or found.program == "find") or shell.depth == _DEEPEST_SHELL or len(steps) > _MOST_COMMANDS:
        return
    inner = _Shell(
        found.folder, shell.variables, tuple(found.variables), (*found.wrappers, found.program), shell.depth + 1
    )
    if not script:
        for program, *args in commands_run_by(found):
            command = Command(program, tuple(args), (), False, step.command.piped_out, found.folder)
            _add_step(steps, Step(command, _arguments(command, inner), ";"), inner)
        return
    first = len(steps)
    _add_script(steps, script, inner)
    if len(steps) > first:
        steps[first - 1] = step._replace(opens=True)
        steps[first] = steps[first]._replace(follows=step.follows)
        steps[first:] = (_within(step, each) for each in steps[first:])


def _script_of(found: Arguments, document: str | None) -> str | None:
    if found.program == "eval":
        return " ".join(found.args)
    if found.program in ("pwsh", "powershell"):
        words = dropwhile(lambda word: word.lower() not in ("-command", "-c"), found.args)
        return " ".join(list(words)[1:])
    if found.program not in SHELLS or found.has("-n"):
        return None
    return next(iter(found.operands), None) if found.has("-c") else None if found.operands else document


def _within(shell: Step, step: Step) -> Step:
    """`step` with its output sent where that of its `shell` goes."""
    if step.command.piped_out:
        return step
    added = tuple(each for each in shell.command.redirects if ">" in each.op)
    command = step.command._replace(piped_out=shell.command.piped_out, redirects=step.command.redirects + added)
    return step._replace(command=command, opened_in=[*step.opened_in, *(shell.command.cwd for _ in added)])


def _assigned(shell: _Shell, assignment: Node) -> _Shell:
    name, value = _name_and_value(assignment, shell)
    known = locate(value, None) if re.search("[$`]", value) else value
    if known is not None and not value.startswith("(") and assignment.children[1].type == "=":
        shell = replace(shell, variables={**shell.variables, name: known})
    else:
        shell = _without(shell, [name])
    is_exported = assignment.parent and source_of(assignment.parent.children[0]) == "export"
    return replace(shell, exported=(*shell.exported, f"{name}={value}")) if is_exported else shell


def _name_and_value(assignment: Node, shell: _Shell) -> tuple[str, str]:
    value = assignment.child_by_field_name("value")
    return source_of(assignment.children[0]), word_of(value, shell.variables) if value else ""


def _without(shell: _Shell, names: Sequence[str]) -> _Shell:
    return replace(shell, variables={name: value for name, value in shell.variables.items() if name not in names})


def _after(shell: _Shell, found: Arguments) -> _Shell:
    """The state in which a command leaves the shell."""
    if found.program == "popd":
        return replace(shell, cwd=(None, *shell.pushed)[-1], previous=shell.cwd, pushed=shell.pushed[:-1])
    if found.program in ("cd", "pushd"):
        target = next(iter(found.operands), "~" if found.program == "cd" else "")
        cwd = shell.previous if target == "-" else locate(target, shell.cwd)
        pushed = (*shell.pushed, shell.cwd) if found.program == "pushd" else shell.pushed
        return replace(_without(shell, ["OLDPWD"]), cwd=cwd, previous=shell.cwd, pushed=pushed)
    return _without(shell, found.operands) if found.program == "read" else shell


def _loop(node: Node, shell: _Shell) -> _Loop:
    name = source_of(node.children_by_field_name("variable")[0])
    values = [word for value in node.children_by_field_name("value") for word in words_of(value, shell.variables)]
    is_plain = len(values) <= _LONGEST_LOOP and not re.search(r"[$`{]", "".join(values))
    return _Loop(node.end_byte, name, values if is_plain else [])


def _rounds(node: Node, shell: _Shell, loops: Sequence[_Loop]) -> list[_Shell]:
    """The shell once for each value of the innermost loop whose variable a command uses; else once."""
    for loop in reversed(loops):
        statement = node.parent if node.parent and node.parent.type == "redirected_statement" else node
        if loop.values and re.search(rf"\$\{{?{re.escape(loop.variable)}\b", source_of(statement)):
            return [replace(shell, variables={**shell.variables, loop.variable: value}) for value in loop.values]
    return [shell]


def _step(node: Node, shell: _Shell, groups: Mapping[int, str | None]) -> Step:
    """The step of a command. A redirection that stands alone, which empties its file, is that of `:`."""
    own = ["=".join(_name_and_value(each, shell)) for each in node.children if each.type == "variable_assignment"]
    name = node.child_by_field_name("name")
    parts = [*(name.children if name else ()), *node.children_by_field_name("argument")]
    redirect_nodes, piped_in, piped_out = _connections(node)
    redirects, opened_in, document = [], [], None
    for redirect in redirect_nodes:
        if redirect.type == "heredoc_redirect":
            redirects.append(Redirect("<<", ""))
            opened_in.append(shell.cwd)
            redirect_nodes += redirect.children_by_field_name("redirect")  # `cat <<EOF > file`
            piped_out |= any(child.type == "pipeline" for child in redirect.children)
            document = next((source_of(child) for child in redirect.children if child.type == "heredoc_body"), None)
        elif redirect.type == "herestring_redirect" and redirect.named_children:
            document = word_of(redirect.named_children[-1], shell.variables)
        elif targets := redirect.children_by_field_name("destination"):
            operator = source_of(redirect)[: targets[0].start_byte - redirect.start_byte].strip()
            redirects.append(Redirect(operator, word_of(targets[0], shell.variables)))
            opened_in.append(groups.get(redirect.id, shell.cwd))
            parts += targets[1:]  # `echo > file more words`
    program, *args = [word for part in parts for word in words_of(part, shell.variables)] or ["" if name else ":"]
    follows = _operator_before(node)
    command = Command(program, tuple(args), tuple(redirects), piped_in or follows == "|", piped_out, shell.cwd)
    return Step(command, _arguments(command, shell, own), follows, document=document, opened_in=opened_in)


def _arguments(command: Command, shell: _Shell, own_variables: Sequence[str] = ()) -> Arguments:
    found = read_arguments([command.program, *command.args], shell.cwd)
    found.wrappers[:0] = shell.wrappers
    found.variables[:0] = [*shell.exported, *own_variables]
    return found


def _connections(node: Node) -> tuple[list[Node], bool, bool]:
    """A command's redirections, and whether it reads from a pipe and writes to one."""
    redirects = node.children_by_field_name("redirect")
    piped_in = piped_out = False
    # The grammar hangs `a && b > f` on the whole list, though it redirects `b` alone.
    for child, parent in _ancestry(node):
        if parent.type in _SUBSTITUTIONS:
            break
        if parent.type == "pipeline":
            piped_in |= child.prev_sibling is not None
            piped_out |= child.next_sibling is not None
        if parent.type == "heredoc_redirect" or (parent.type in ("pipeline", "list") and child.next_sibling):
            break
        if parent.type == "redirected_statement":
            redirects += parent.children_by_field_name("redirect")
    return redirects, piped_in, piped_out


def _operator_before(node: Node) -> str | None:
    for child, _ in _ancestry(node) if node.start_byte else ():
        before = child.prev_sibling
        while before and before.type in ("(", "{", "!", "comment"):
            before = before.prev_sibling
        if before:
            return _OPERATORS.get(before.type, ";")
    return None


def _ancestry(node: Node) -> Iterator[tuple[Node, Node]]:
    while parent := node.parent:
        yield node, parent
        node = parent
