"""The sorting of one OpenTelemetry trace's spans, usually one turn's, into conversations and subagents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from recorder.formats.otel import dialects
from recorder.formats.otel.dialects import Role
from recorder.formats.otel.spans import Span
from recorder.formats.otel.tools import tool_name
from recorder.formats.otel.usage import counts

# A UUID, or a run of letters and digits that nobody made up.
_UNIQUE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}|(?=[a-z]*\d)[0-9a-z]{16}", re.IGNORECASE)


class Node(NamedTuple):
    """The part of a span that decides its place in the tree. The whole span is in the spool under `key`."""

    start: int
    end: int
    id: str
    parent: str
    key: str
    role: Role
    service: str | None
    conversation: str | None
    outer_conversation: str | None
    agent: str | None
    tool: str | None
    has_usage: bool
    has_approvals: bool
    failed: bool

    @classmethod
    def of(cls, span: Span, key: str) -> "Node":
        role = dialects.role(span)
        owners = dialects.conversation(span), dialects.outer_conversation(span), dialects.agent(span)
        tool = tool_name(span) if role == "tool" else None
        marks = bool(counts(span)), bool(dialects.approvals(span)), span.error is not None
        return cls(span.start, span.end, span.id, span.parent, key, role, span.service, *owners, tool, *marks)


class Task(NamedTuple):
    """One step for a session's reader. `keys` are the spool's keys of a span and of the others that complete it."""

    role: Role | Literal["subagent", "failure"]
    keys: list[str]
    agent: str | None
    end: int = 0
    subagent: str = ""
    tool_span: str | None = None


@dataclass
class _Scope:
    """The context that a span inherits from those above it.

    `opener` began the subagent that it is in, if any, within the scope `outer`.
    """

    conversation: str | None = None
    agent: str | None = None
    run: Node | None = None  # the nearest agent span
    tool: Node | None = None  # the tool that it runs in, unless a subagent has begun there
    wrappers: list[Node] = field(default_factory=list)
    opener: Node | None = None
    outer: "_Scope | None" = None


def _parents(nodes: dict[str, Node]) -> dict[str, str]:
    """The id of each span's parent, which is empty for a root. Cycles are cut, or no root would lead to them."""
    parents = {key: node.parent if node.parent in nodes else "" for key, node in nodes.items()}
    reached_from: dict[str, str] = {}
    for start in nodes:
        key = start
        while key and key not in reached_from:
            reached_from[key], key = start, parents[key]
        if key and reached_from[key] == start:
            parents[key] = ""
    return parents


class SpanTree:
    """The spans of one OpenTelemetry trace, as a tree."""

    def __init__(self, trace_id: str, nodes: Iterable[Node]) -> None:
        self.trace_id = trace_id
        # Of a span that was exported twice, the copy that ends last is kept.
        self.nodes = {node.id: node for node in sorted(nodes, key=lambda node: node[:3])}
        self.children: dict[str, list[Node]] = defaultdict(list)
        for key, parent in _parents(self.nodes).items():
            self.children[parent].append(self.nodes[key])
        self.service = next((node.service for node in self.nodes.values() if node.role != "noise"), None)
        self._calls: dict[str, list[Node]] = {}

    def tasks(self) -> Iterator[tuple[str, str, int, Task]]:
        """The tasks of all the spans, each after its conversation, its session and its time."""
        placed = list(self._scopes())
        usual = next((scope.conversation for _, scope in placed if scope.conversation), None)
        announced: set[str] = set()
        # JavaScript starts spans on whole milliseconds. Of two that start together, the outer stays first.
        for node, scope in sorted(placed, key=lambda pair: pair[0].start):
            conversation = self._qualified(scope.conversation or usual)
            for time, task in self._tasks_of(node, scope):
                inner = scope
                while inner.opener and inner.outer and (session := self._session(inner, conversation)) not in announced:
                    announced.add(session)
                    tool_span = inner.outer.tool and inner.outer.tool.id
                    start = Task("subagent", [node.key], inner.agent, subagent=session, tool_span=tool_span)
                    yield conversation, self._session(inner.outer, conversation), inner.opener.start, start
                    inner = inner.outer
                yield conversation, self._session(scope, conversation), time, task

    def _qualified(self, conversation: str | None) -> str:
        """A conversation's id, prefixed with the service unless it looks unique: two programs can both use `1`."""
        if not conversation or _UNIQUE.search(conversation) or (self.service or "unknown_").startswith("unknown_"):
            return conversation or self.trace_id
        return f"{self.service}:{conversation}"

    def _session(self, scope: _Scope, conversation: str) -> str:
        return f"{self.trace_id}-{scope.opener.id}" if scope.opener else conversation

    def _scopes(self) -> Iterator[tuple[Node, _Scope]]:
        waiting = [(node, _Scope()) for node in reversed(self.children[""])]
        while waiting:
            node, scope = waiting.pop()
            if opener := self._opener(node, scope):
                outer = replace(scope, conversation=scope.conversation or node.outer_conversation)
                scope = _Scope(outer.conversation, opener=opener, outer=outer)
            conversation = scope.conversation if scope.opener else node.conversation or scope.conversation
            scope = replace(scope, conversation=conversation, agent=node.agent or scope.agent)
            yield node, scope
            if node.role == "tool" and not self._repeats(node, scope):
                scope = replace(scope, tool=node, wrappers=[])
            elif node.role == "agent":
                scope = replace(scope, run=node, wrappers=[node])
            elif node.role == "model":
                scope = replace(scope, wrappers=[node, *scope.wrappers])
            waiting += [(child, scope) for child in reversed(self.children.get(node.id, ()))]

    def _opener(self, node: Node, scope: _Scope) -> Node | None:
        """The span that stands for a subagent, if one begins here."""
        is_other_tool = node.role == "tool" and not self._repeats(node, scope)
        if scope.tool and (node.role == "model" or (is_other_tool and self._own_calls(scope.tool))):
            return scope.tool
        if scope.tool and (node.role == "agent" or (node.role == "group" and self._holds_call(node))):
            return node
        if node.role == "agent" and scope.run and (calls := self._own_calls(scope.run)):
            # After a handoff, the outer agent says no more.
            is_own_conversation = node.conversation not in (None, scope.run.conversation, scope.conversation)
            return node if is_own_conversation or calls[-1].start > node.start else None
        if node.outer_conversation and not scope.opener:  # the spans above are missing while a nested agent runs
            return node if node.role == "agent" else node._replace(id=node.parent)
        return None

    def _tasks_of(self, node: Node, scope: _Scope) -> Iterator[tuple[int, Task]]:
        # The agent of a hosted service is one span, with no calls below it.
        is_hosted = node.role == "agent" and node.has_usage and not self._holds_call(node)
        if is_hosted or (node.role == "model" and not self._own_calls(node)):
            wrappers = [] if is_hosted else [each.key for each in scope.wrappers if self._completes(each, node)]
            # Google's ADK keeps the span open while the tools run.
            end = min([node.end, *(child.start for child in self.children.get(node.id, ()) if child.role == "tool")])
            yield node.start, Task("model", [node.key, *wrappers], scope.agent, node.end if is_hosted else end)
        elif node.role == "agent":
            if node.has_approvals:
                yield node.start, Task("agent", [node.key], scope.agent)
            if node.failed:
                yield node.end, Task("failure", [node.key], scope.agent)
        elif node.role == "tool" and not self._repeats(node, scope):
            below = sorted(self._below(node, ("agent", "model")), key=lambda each: each[:3])
            repeats = [each.key for each in below if self._repeats(each, _Scope(tool=node))]
            yield node.start, Task("tool", [node.key, *repeats], scope.agent)
        elif node.role in ("aside", "unknown"):
            yield node.start, Task(node.role, [node.key], scope.agent)
        elif self._is_lost(node, scope):
            yield node.start, Task("unknown", [node.key], scope.agent)

    def _is_lost(self, node: Node, scope: _Scope) -> bool:
        """Whether `node` holds a tool call or tokens that are not read, and that no span around or below it repeats."""
        if node.role != "unread" and not (node.role == "group" and node.has_usage):
            return False
        is_in_call = any(each.role == "model" for each in scope.wrappers)
        return not is_in_call and all(each.role not in ("model", "tool") for each in self._below(node, ()))

    def _repeats(self, node: Node, scope: _Scope) -> bool:
        """Whether `node` repeats the tool span around it. Both ends of a remote tool can report the call.

        An agent may know the tool by a longer name, which begins with its server's.
        """
        outer = scope.tool and scope.tool.tool
        return bool(outer and node.tool and re.search(rf"(?:^|[\W_]){re.escape(node.tool)}$", outer))

    def _completes(self, wrapper: Node, call: Node) -> bool:
        """Whether `wrapper` describes `call`, so that its attributes fill in the call's.

        A wrapper's usage is the sum of its calls', so of several it goes to the last, and only if they have none.
        """
        calls = self._own_calls(wrapper)
        if len(calls) == 1:
            return True
        return calls[-1] is call and wrapper.has_usage and not any(each.has_usage for each in calls)

    def _holds_call(self, top: Node) -> bool:
        return any(node.role == "model" or node.has_usage for node in self._below(top, ()))

    def _own_calls(self, top: Node) -> list[Node]:
        """The innermost model spans below `top`, less those of its tools and of other agents."""
        if top.id not in self._calls:
            models = (node for node in self._below(top, ("tool", "agent")) if node.role == "model")
            self._calls[top.id] = sorted((node for node in models if not self._own_calls(node)), key=lambda n: n[:3])
        return self._calls[top.id]

    def _below(self, top: Node, barriers: tuple[Role, ...]) -> Iterator[Node]:
        waiting = [top]
        while waiting:
            children = [node for node in self.children.get(waiting.pop().id, ()) if node.role not in barriers]
            yield from children
            waiting += children
