"""The reader of a code-mode script, which works out the tools that it calls and what it prints. Nothing is run.

It follows constants, strings, lists, loops and functions. Whatever else it meets is unknown, but is still searched for
calls. Where a condition is unknown it takes both ways.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from tree_sitter import Language, Node, Parser

from recorder.normalize.code_mode.operations import collected, member_of, operated, pure_method
from recorder.normalize.code_mode.outline import Call, Outline, Print
from recorder.normalize.code_mode.values import (
    SPREAD,
    UNKNOWN,
    Dump,
    Global,
    Result,
    Unknown,
    Value,
    concatenated,
    dump,
    plain,
    truth,
)

Scope = ChainMap[str, Value]

_MOST_STEPS, _LONGEST_LOOP = 100_000, 500
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_SHORTENERS = ("slice", "substring", "trim", "trimEnd", "trimStart", "toString")
_FOLLOWED_CHANGERS = ("push", "shift", "pop")
_CHANGERS = (*_FOLLOWED_CHANGERS, "unshift", "splice", "sort", "reverse", "fill")


@dataclass
class _Function(Unknown):
    node: Node
    scope: Scope


class _Jump(Exception):  # noqa: N818 - it is no error
    """A `return`, `break`, `continue` or `throw`."""

    def __init__(self, kind: str, value: Value = None) -> None:
        self.kind, self.value = kind, value


def read_script(code: str) -> Outline:
    walker = _Walker()
    try:
        walker.read(_parser().parse(code.encode(errors="replace")).root_node)
    except (RecursionError, OverflowError):  # the rest could run anything
        walker.outline.calls.append(Call("exec_command", UNKNOWN, False, True, walker.wave))
        walker.outline.prints.append(Print(UNKNOWN, False))
    return walker.outline


@cache
def _parser() -> Parser:
    import tree_sitter_javascript  # few logs have scripts

    return Parser(Language(tree_sitter_javascript.language()))


class _Walker:
    """The walker of one script's syntax tree. The method `_on_TYPE` gives the value of a node of that type."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.wave = self._steps = 0
        self._scope: Scope = ChainMap()
        self._is_certain, self._is_guarded = True, False
        self._may_have_left: set[str] = set()  # the jumps that an unknown condition may have taken

    def read(self, program: Node) -> None:
        with suppress(_Jump):
            self._on_statement_block(program)

    def _value(self, node: Node | None) -> Value:
        if node is None or node.type in _CONSTANTS:
            return node and _CONSTANTS[node.type]
        return self._counted(getattr(self, f"_on_{node.type}", self._search)(node))

    def _search(self, node: Node) -> Value:
        """Read syntax that is not followed, for the calls that it may make."""
        with self._maybe():
            self._give_up([self._value(child) for child in _children(node)])
        return UNKNOWN

    def _counted(self, value: Value) -> Value:
        """Count the step that gave `value`, by its size, so that no script takes long or fills memory."""
        self._steps += 1 + (len(value) // 1000 if isinstance(value, str) else 0)
        self._steps += len(value) // 50 if isinstance(value, list | dict) else 0
        if self._steps > _MOST_STEPS:
            raise OverflowError
        return value

    def _copy(self, value: Value) -> Value:
        """`value` as it is now, since the script can change it later."""
        if isinstance(self._counted(value), dict):
            return {key: self._copy(each) for key, each in value.items()}
        return list(map(self._copy, value)) if isinstance(value, list) else value

    def _field(self, node: Node, name: str) -> Value:
        return self._value(node.child_by_field_name(name))

    @contextmanager
    def _within(self, scope: Scope | None = None, *, is_certain: bool = True, guarded: bool = False) -> Iterator[None]:
        before = self._scope, self._is_certain, self._is_guarded
        self._scope = self._scope if scope is None else scope.new_child()
        self._is_certain &= is_certain
        self._is_guarded |= guarded
        try:
            yield
        finally:
            self._scope, self._is_certain, self._is_guarded = before

    @contextmanager
    def _maybe(self) -> Iterator[None]:
        """Read code that may not run."""
        try:
            with self._within(is_certain=False):
                yield
        except _Jump as jump:
            self._may_have_left.add(jump.kind)

    @contextmanager
    def _ending_at(self, kind: str) -> Iterator[list[Value]]:
        """Read code that a jump of `kind` leaves. The list gets the jump's value."""
        values: list[Value] = []
        outer = self._may_have_left & {kind}
        try:
            yield values
        except _Jump as jump:
            if jump.kind != kind:
                raise
            values.append(UNKNOWN if kind in self._may_have_left - outer else jump.value)
        finally:
            self._may_have_left = self._may_have_left - {kind} | outer

    @property
    def _is_sure(self) -> bool:
        return self._is_certain and not self._may_have_left

    # Statements

    def _on_statement_block(self, node: Node) -> None:
        with self._within(self._scope):
            for child in sorted(_children(node), key=lambda child: child.type != "function_declaration"):
                self._value(child)

    def _on_expression_statement(self, node: Node) -> Value:
        return [None, *map(self._value, _children(node))][-1]

    _on_parenthesized_expression = _on_sequence_expression = _on_else_clause = _on_expression_statement
    _on_lexical_declaration = _on_variable_declaration = _on_template_substitution = _on_expression_statement
    _on_finally_clause = _on_computed_property_name = _on_expression_statement

    def _on_variable_declarator(self, node: Node) -> None:
        self._bind(node.child_by_field_name("name"), self._field(node, "value"))

    def _on_function_declaration(self, node: Node) -> None:
        self._bind(node.child_by_field_name("name"), self._on_arrow_function(node))

    def _on_return_statement(self, node: Node) -> None:
        raise _Jump(node.type.removesuffix("_statement"), self._on_expression_statement(node))

    _on_break_statement = _on_continue_statement = _on_throw_statement = _on_return_statement

    def _on_if_statement(self, node: Node) -> Value:
        if (holds := truth(self._field(node, "condition"))) is not None:
            return self._field(node, "consequence" if holds else "alternative")
        for way in ("consequence", "alternative"):
            with self._maybe():
                self._field(node, way)
        return UNKNOWN

    _on_ternary_expression = _on_if_statement

    def _on_try_statement(self, node: Node) -> None:
        with self._ending_at("throw"), self._within(guarded=True):
            self._field(node, "body")
        self._field(node, "handler")
        self._field(node, "finalizer")

    def _on_for_in_statement(self, node: Node) -> None:
        items = self._field(node, "right")
        if _source(node.child_by_field_name("operator")) == "in":
            items = list(items) if isinstance(items, dict) else UNKNOWN
        with self._ending_at("break"):
            for item in list(items) if isinstance(items, list) else [UNKNOWN]:
                with self._within(self._scope) if isinstance(items, list) else self._maybe():
                    self._bind(node.child_by_field_name("left"), item)
                    self._round(node)

    def _on_for_statement(self, node: Node) -> None:
        """Read a loop round by round, until it is unknown whether there is another. That one stands for the rest."""
        with self._within(self._scope), self._ending_at("break"):
            self._field(node, "initializer")
            condition = node.child_by_field_name("condition")
            for _ in range(_LONGEST_LOOP):
                holds = condition is None or condition.type == "empty_statement" or truth(self._value(condition))
                if holds is False or self._may_have_left & {"break", "return"}:
                    return
                if holds is None:
                    break
                self._round(node)
                self._field(node, "increment")
            with self._maybe():
                self._field(node, "increment")  # so that the counter is unknown
                self._round(node)

    _on_while_statement = _on_for_statement

    def _round(self, loop: Node) -> None:
        with self._ending_at("continue"):
            self._field(loop, "body")

    # Names

    def _bind(self, pattern: Node | None, value: Value) -> None:
        if pattern is None:
            return
        if pattern.type.endswith("assignment_pattern"):
            self._bind(pattern.child_by_field_name("left"), self._field(pattern, "right") if value is None else value)
        elif pattern.type in ("array_pattern", "formal_parameters"):
            for part in _children(pattern):
                place = sum(each.type == "," and each.end_byte <= part.start_byte for each in pattern.children)
                is_rest = part.type == "rest_pattern" and isinstance(value, list)
                self._bind(part, value[place:] if is_rest else member_of(value, place))
        elif pattern.type == "object_pattern":
            for part in _children(pattern):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                member = value if part.type == "rest_pattern" else member_of(value, self._key(key))
                self._bind(part.child_by_field_name("value") or part, member)
        else:
            self._scope[_source(pattern).removeprefix("...")] = value

    def _assign(self, target: Node | None, value: Value) -> Value:
        value = value if self._is_sure else UNKNOWN
        if target and (owner := target.child_by_field_name("object")):
            holder, key = self._value(owner), self._key_of(target)
            if isinstance(holder, dict) and isinstance(key, str):
                holder[key] = value
            else:
                self._assign(owner, UNKNOWN)
        elif names := next((names for names in self._scope.maps if _source(target) in names), None):
            names[_source(target)] = value
        else:
            self._bind(target, value)
        return value

    def _on_assignment_expression(self, node: Node) -> Value:
        return self._assign(node.child_by_field_name("left"), self._field(node, "right"))

    def _on_augmented_assignment_expression(self, node: Node) -> Value:
        sign = _source(node.child_by_field_name("operator")).removesuffix("=")
        value = operated(sign, self._field(node, "left"), self._field(node, "right"))
        return self._assign(node.child_by_field_name("left"), value)

    def _on_update_expression(self, node: Node) -> Value:
        sign = _source(node.child_by_field_name("operator"))[:1]
        self._assign(node.child_by_field_name("argument"), operated(sign, self._field(node, "argument"), 1))
        return UNKNOWN

    def _on_identifier(self, node: Node) -> Value:
        return self._scope.get(name := _source(node), Global(name))

    _on_shorthand_property_identifier = _on_identifier

    def _key(self, node: Node | None) -> Value:
        return _source(node) if node and "identifier" in node.type else self._value(node)

    def _key_of(self, member: Node) -> Value:
        name = member.child_by_field_name("property")
        return _source(name) if name else self._field(member, "index")

    # Expressions

    def _on_number(self, node: Node) -> Value:
        digits = _source(node).replace("_", "")
        return int(digits) if re.fullmatch(r"[0-9]{1,15}", digits) else UNKNOWN

    def _on_string(self, node: Node) -> str:
        return _unescaped(_source(node)[1:-1])

    def _on_template_string(self, node: Node, cook: Callable[[str], str] | None = None) -> Value:
        return concatenated(
            [
                self._value(part) if part.type == "template_substitution" else (cook or _unescaped)(_source(part))
                for part in _children(node)
            ]
        )

    def _on_array(self, node: Node) -> list[Value]:
        items: list[Value] = []
        for child in _children(node):
            if child.type != "spread_element":
                items.append(self._value(child))
            else:
                spread = self._on_expression_statement(child)
                items += spread if isinstance(spread, list) and len(spread) <= _LONGEST_LOOP else [UNKNOWN]
        return items

    def _on_object(self, node: Node) -> Value:
        members: dict[str, Value] = {}
        for child in _children(node):
            if child.type == "spread_element":
                spread = self._on_expression_statement(child)
                members |= spread if isinstance(spread, dict) else {SPREAD: spread}
            elif child.type == "pair":
                key = self._key(child.child_by_field_name("key"))
                members[str(key) if isinstance(key, str | int) else SPREAD] = self._field(child, "value")
            else:
                members[_source(child)] = self._value(child)
        return members

    def _on_member_expression(self, node: Node) -> Value:
        return member_of(self._field(node, "object"), self._key_of(node))

    _on_subscript_expression = _on_member_expression

    def _on_unary_expression(self, node: Node) -> Value:
        value, sign = self._field(node, "argument"), _source(node.child_by_field_name("operator"))
        if sign == "!" and (holds := truth(value)) is not None:
            return not holds
        return operated(sign, 0, value) if sign == "-" else UNKNOWN

    def _on_binary_expression(self, node: Node) -> Value:
        left, sign = self._field(node, "left"), _source(node.child_by_field_name("operator"))
        if sign not in ("&&", "||", "??"):
            return operated(sign, left, self._field(node, "right"))
        if (holds := truth(left)) is None:
            with self._maybe():
                self._field(node, "right")
            return left if isinstance(left, Result) and sign != "&&" else UNKNOWN
        return self._field(node, "right") if {"&&": holds, "||": not holds, "??": left is None}[sign] else left

    def _on_await_expression(self, node: Node) -> Value:
        value = self._on_expression_statement(node)
        self.wave += 1
        return value

    # Calls

    def _on_arrow_function(self, node: Node) -> _Function:
        return _Function(node, self._scope)

    _on_function_expression = _on_arrow_function

    def _on_call_expression(self, node: Node) -> Value:
        callee, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is None or given is None:
            return UNKNOWN
        if given.type == "template_string":
            text = self._on_template_string(given, str)
            return text if _source(callee) == "String.raw" else UNKNOWN
        if not (owner := callee.child_by_field_name("object")):
            return self._apply(self._value(callee), self._on_array(given))
        name = str(plain(self._copy(self._key_of(callee))))
        with self._within(guarded=name in ("allSettled", "catch")):
            holder = self._value(owner)
            arguments = self._on_array(given)
        if isinstance(holder, Global | dict):
            return self._apply(member_of(holder, name), arguments)
        if isinstance(holder, list) and name in _CHANGERS and not (self._is_sure and name in _FOLLOWED_CHANGERS):
            return self._assign(owner, UNKNOWN)
        return self._method(holder, name, arguments)

    def _apply(self, function: Value, arguments: list[Value]) -> Value:
        if isinstance(function, Global):
            return self._builtin(function.name, arguments)
        if not isinstance(function, _Function):
            return self._give_up(arguments)
        node, body = function.node, function.node.child_by_field_name("body")
        with self._within(function.scope), self._ending_at("return") as returned:
            self._bind(node.child_by_field_name("parameter"), member_of(arguments, 0))
            self._bind(node.child_by_field_name("parameters"), arguments)
            returned.append(self._value(body))
        return returned[0]

    def _give_up(self, arguments: list[Value]) -> Value:
        """The value of a call of an unknown function, which may call those that it is given."""
        for function in arguments:
            if isinstance(function, _Function | Global):
                with self._maybe():
                    self._apply(function, [UNKNOWN] * 3)
        return UNKNOWN

    def _builtin(self, name: str, arguments: list[Value]) -> Value:
        first = member_of(arguments, 0)
        match name.removeprefix("globalThis.").split("."):
            case ["tools", tool]:
                name, first = (tool, first) if tool.isidentifier() else ("exec_command", UNKNOWN)
                self.outline.calls.append(Call(name, self._copy(first), self._is_sure, self._is_guarded, self.wave))
                return Result(len(self.outline.calls) - 1)
            case ["text" | "image"]:
                shown = dump(self._copy(first)) if isinstance(first, list | dict) else first
                self.outline.prints.append(Print(shown if name == "text" else UNKNOWN, self._is_sure))
                return None
            case ["eval" | "Function"]:
                return self._builtin("tools.exec_command", [UNKNOWN])
            case ["exit"]:
                raise _Jump("exit")
            case ["Promise", "all" | "resolve"]:
                return first
            case ["Promise", "allSettled"] if isinstance(first, list):
                return [{"status": UNKNOWN, "value": each, "reason": UNKNOWN} for each in first]
            case ["JSON", "stringify"]:
                return Dump(self._copy(first)) if arguments[1:] else dump(self._copy(first))
            case ["String"]:
                return concatenated([first])
            case ["Object", "entries" | "keys" | "values" as part] if isinstance(first, dict):
                return list(map(list, first.items()) if part == "entries" else getattr(first, part)())
        return self._give_up(arguments)

    def _method(self, holder: Value, name: str, arguments: list[Value]) -> Value:
        first = member_of(arguments, 0)
        if name == "then":
            return self._apply(first, [holder])
        if name == "catch" or (isinstance(holder, Result | Dump) and name in _SHORTENERS):
            self._give_up(arguments)
            return holder
        if isinstance(holder, list) and name in ("map", "forEach", "flatMap", "filter"):
            items, began = list(holder), self.wave
            values = []
            for place, item in enumerate(items):
                self.wave = began  # none waits for the one before
                values.append(self._apply(first, [item, place, items]))
            return collected(name, items, values)
        if isinstance(holder, list) and name == "push":
            holder += map(self._copy, arguments)
            return len(holder)
        if isinstance(holder, list) and name in ("shift", "pop"):
            return holder.pop(0 if name == "shift" else -1) if holder else None
        with suppress(TypeError, ValueError):
            if (value := pure_method(holder, name, arguments)) is not UNKNOWN:
                return value
        return self._give_up(arguments)


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _source(node: Node | None) -> str:
    return ((node and node.text) or b"").decode(errors="replace")


def _unescaped(source: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])

    # An escape can be half of a surrogate pair.
    return _ESCAPE.sub(character, source).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
