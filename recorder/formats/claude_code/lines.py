"""The conversion of each line of a Claude Code transcript into events."""

import re
from collections.abc import Callable, Iterable, Iterator

from recorder.formats.base import ImportContext
from recorder.formats.logfile import Record
from recorder.normalize import anthropic_blocks
from recorder.normalize.content import blocks, is_injected, leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_list, as_number, as_object, as_text, as_time
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import Event, FileEffect, Json, Trace

SOURCE = "claude-code"
RUNNING_COST = "totalCostUSD"
# These repeat other lines, or hold the vendor's prompts and the interface's state.
BOOKKEEPING = {
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch", "call-started"),
    *("file-history-snapshot", "last-prompt", "mode", "permission-mode", "progress", "queue-operation", "summary"),
    "tools-used",
}
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}
_VENDOR_ATTACHMENTS = re.compile(
    r"prompt_snapshot|remote_session_change|\w+_(?:listing|delta|record)|model|date|environment"
)
_IN_COLUMNS = (
    *("type", "uuid", "parentUuid", "sessionId", "timestamp", "message", "isSidechain", "agentId", "version", "cwd"),
    *("userType", "entrypoint", "slug", "rendered", "toolUseResult", "sourceToolAssistantUUID"),
)
# What the call's arguments or output hold already, and whole files around an edit.
_REPEATED = (
    "stdout",
    "stderr",
    "content",
    "file",
    "originalFile",
    "oldString",
    "newString",
    "prompt",
    "result",
    "plan",
)
_MENTION = re.compile(r"(?<![^\s(])@([\w./~-]{1,300}\.[A-Za-z]\w{0,9})\b")
_TAG = r"(?s)<{0}>(.*?)</{0}>"


class ClaudeTranscript:
    """The builder of a trace from one Claude Code session with its subagents.

    `spilled` gives the full output of which a result shows only the start.
    `costs` is shared by a session and its forks: the running cost as it stood after each model call.
    """

    def __init__(
        self, session_id: str, context: ImportContext, costs: dict[str, float], spilled: Callable[[str], str | None]
    ) -> None:
        self.trace = Trace(session_id, SOURCE, blind_spots=[])
        self.top = Conversation(session_id, SOURCE)
        self.subagents: dict[str, Conversation] = {}
        self._context = context
        self._costs = costs
        self._spilled = spilled
        self._counted: set[str] = set()
        self._cost: float | None = 0
        self._seen: set[int] = set()  # hashes, since there can be millions
        self._command: Event | None = None
        self._sidechains: dict[str | None, Conversation] = {}

    def to_trace(self, counted: set[str] | None = None) -> Trace | None:
        """The trace, with its subagents joined in. An event whose id is in `counted` is marked as copied."""
        self._counted = counted or set()
        return join_subagents(self.trace, self.top, self.subagents, counted)

    def subagent(self, agent_id: str) -> Conversation:
        if agent_id not in self.subagents:
            self.subagents[agent_id] = Conversation(agent_id, "compaction" if "compact-" in agent_id else None)
        return self.subagents[agent_id]

    def feed(self, records: Iterable[Record], into: Conversation) -> Iterator[int]:
        for place, line, size in records:
            with self._context.problems.noting(place):
                self.take(line, into)
            yield size

    def take(self, line: Json, into: Conversation) -> None:
        kind, uuid = str(line.get("type")), as_text(line.get("uuid"))
        if kind == "progress" and (agent_id := as_object(line.get("data")).get("agentId")):
            self._link(agent_id, line.get("parentToolUseID"))
        if kind in BOOKKEEPING or hash((into.id, uuid)) in self._seen:
            return
        if uuid:
            self._seen.add(hash((into.id, uuid)))
        if into is self.top and line.get("isSidechain"):
            into = self._sidechain(line)
        trace = self.trace
        trace.root = trace.cwd = trace.cwd or as_text(line.get("cwd"))
        trace.source_version = trace.source_version or as_text(line.get("version"))
        into.now = as_time(line.get("timestamp")) or into.now
        into.copying = bool(line.get("forkedFrom"))
        if kind == "assistant":
            self._reply(into, line, uuid)
        elif kind == "user":
            self._user(into, line, uuid)
        elif kind == "attachment":
            self._attachment(into, as_object(line.get("attachment")), uuid)
        elif kind == "system":
            self._notice(into, line, uuid)
        elif kind == "cost-state":
            self.charge(as_number(line.get(RUNNING_COST)))
        elif kind in _TITLES:
            trace.title = as_text(line.get(_TITLES[kind]))
        else:
            self._context.unknown[f"{SOURCE}: {kind}"] += 1
            into.add("other", uuid, text=kind, extra=leftover(line, *_IN_COLUMNS[:4]))

    def charge(self, total: float | None) -> None:
        """Add the growth of the running `total` to the last model call's cost.

        The log has only that total, which includes subagents.
        """
        step = self.top.step
        if total is None or step is None:
            return
        if self._cost is not None and total > self._cost:
            step.cost = round((step.cost or 0) + total - self._cost, 10)
        self._cost = self._costs[step.event_id or ""] = max(total, self._cost or 0)
        step.extra = (step.extra or {}) | {RUNNING_COST: self._cost}  # for a fork that is imported later

    def _reply(self, into: Conversation, line: Json, uuid: str | None) -> None:
        message = line["message"]
        if line.get("isApiErrorMessage") or (message.get("model") == "<synthetic>" and line.get("error")):
            into.fail(text_of(message.get("content")), uuid, extra=leftover(line, *_IN_COLUMNS))
            return
        if message.get("model") == "<synthetic>":
            into.add_message("system", text_of(message.get("content")), uuid)
            return
        into.model, self._command = as_text(message.get("model")), None
        step = into.begin_step(as_text(message.get("id")))
        if into is self.top and (step.copied or step.event_id in self._counted):
            self._cost = self._costs.get(step.event_id or "")  # a fork's total begins at its original's
        anthropic_blocks.add_usage(step, as_object(message.get("usage")))
        step.extra = leftover(line | {"stop_reason": message.get("stop_reason")}, *_IN_COLUMNS)
        for number, block in enumerate(blocks(message.get("content"))):
            anthropic_blocks.add_reply_block(into, block, f"{uuid}/{number}" if number and uuid else uuid)
            call = into.called(as_text(block.get("id"))) if block.get("type") == "tool_use" else None
            if call and line.get("cwd") not in (None, self.trace.cwd):
                call.extra = {"cwd": line["cwd"]}
        if message.get("stop_reason") == "tool_use":
            into.expect_more()

    def _user(self, into: Conversation, line: Json, uuid: str | None) -> None:
        content = list(blocks(line["message"]["content"]))
        for block in content:
            if block.get("type") == "tool_result":
                self._result(into, line, block)
        content = [block for block in content if block.get("type") != "tool_result"]
        text, extra = text_of(content), leftover(line, *_IN_COLUMNS)
        origin = as_object(line.get("origin")).get("kind", "human")
        if not text.strip():
            return
        command_given, self._command = self._command, None
        if command_given and line.get("isMeta") and into is self.top and not is_injected(text):  # its expansion
            command_given.author, command_given.text = "human", f"{command_given.text}\n\n{text}"
        elif origin == "coordinator":
            into.add_message("parent", text, uuid, extra=extra)
        elif line.get("isMeta") or line.get("isCompactSummary") or origin != "human":
            into.add_message("system", text, uuid, extra=extra)
        elif command := _typed_command(text):
            author = (
                "human" if text.startswith("<command-message>") else None
            )  # a built-in command has another tag first
            self._command = into.add("command", uuid, author=author, text=command, extra=extra)
        else:
            # Early versions attach a file that is mentioned, and do not log that.
            mentioned = [] if into is not self.top else _MENTION.findall(text)
            into.add_user_message(
                content, uuid, extra=extra, files=[FileEffect("read", path, "attachment") for path in mentioned]
            )
            if text.startswith("[Request interrupted"):
                into.ending = ("interrupted", "the person interrupted it")

    def _result(self, into: Conversation, line: Json, block: Json) -> None:
        call, details = anthropic_blocks.add_result(into, block), as_object(line.get("toolUseResult"))
        extra = leftover(line | {"result": leftover(details, *_REPEATED)}, *_IN_COLUMNS)
        call.extra = (call.extra or {}) | (extra or {}) or None
        if (call.output or "").startswith("<persisted-output>"):
            call.output = self._spilled(call.output or "") or call.output
        if details.get("agentId"):
            self._link(details["agentId"], call.event_id)
        inexact = (
            details.get("returnCodeInterpretation") or details.get("backgroundTaskId") or details.get("interrupted")
        )
        if call.tool == "bash" and call.status == "ok" and not inexact:
            call.exit_code = 0

        decision = as_object(line.get("permissionDecision"))
        if line.get("toolCallEnded") == "stopped_during_run" and block.get("is_error"):
            call.status = "error"  # worded as a refusal, though the call was allowed and ran
        elif line.get("toolDenialKind") or decision.get("decision") == "reject":
            call.status = "denied"
        source = str(decision.get("source", ""))
        by_a_person = source.startswith("user") or (not decision and (call.output or "").startswith("The user doesn't"))
        if call.tool == "question":
            _note_answer(call, details)
        elif by_a_person and call.status == "denied":
            into.add_permission(call, "reject")
        elif source.startswith("user"):
            into.add_permission(call, "always" if source == "user_permanent" else "once")
        elif not decision and call.status == "ok" and "permissions" not in self.trace.blind_spots:
            self.trace.blind_spots.append("permissions")

    def _attachment(self, into: Conversation, attached: Json, uuid: str | None) -> None:
        kind = str(attached.get("type"))
        content = as_object(attached.get("content"))
        if kind in ("instructions", "nested_memory"):
            files = objects(attached.get("files")) or [attached | content]
            effects = [FileEffect("read", str(file["path"]), "auto") for file in files]
            into.add_message(
                "system", "\n".join(as_text(file.get("content")) or "" for file in files), uuid, files=effects
            )
        elif kind == "file":
            text = as_text(as_object(content.get("file")).get("content")) or ""
            into.add_message("system", text, uuid, files=[FileEffect("read", str(attached["filename"]), "attachment")])
        elif kind == "queued_command":  # typed while the agent worked, which has no line of its own
            origin = as_object(attached.get("origin")).get("kind", "human")
            if attached.get("commandMode", "prompt") == "prompt" and origin == "human" and not attached.get("isMeta"):
                into.add_user_message(attached.get("prompt"), uuid)
            else:
                into.add_message("system", text_of(attached.get("prompt")), uuid)
        elif not _VENDOR_ATTACHMENTS.fullmatch(kind):
            into.add("other", uuid, text=kind, extra=leftover(attached, "type"))

    def _notice(self, into: Conversation, line: Json, uuid: str | None) -> None:
        subtype, extra = as_text(line.get("subtype")) or "system", leftover(line, *_IN_COLUMNS, "subtype")
        if command := _typed_command(as_text(line.get("content")) or ""):
            into.add("command", uuid, text=command)
        elif subtype in ("api_error", "api_retry", "model_fallback"):
            into.add("retry", uuid, text=as_text(line.get("content")) or subtype, extra=extra)
        else:
            into.add("other", uuid, text="compaction" if subtype == "compact_boundary" else subtype, extra=extra)

    def _sidechain(self, line: Json) -> Conversation:
        """The subagent that a line in its parent's file belongs to: by agent id, else by the line that it follows."""
        if agent_id := as_text(line.get("agentId")):
            return self.subagent(agent_id)
        child = self._sidechains.get(line.get("parentUuid")) or self.subagent(str(line["uuid"]))
        child.brief = child.brief or text_of(as_object(line.get("message")).get("content"))
        self._sidechains[line["uuid"]] = child
        return child

    def _link(self, agent_id: object, call_id: object) -> None:
        if child := self.subagents.get(str(agent_id)):
            child.started_by = child.started_by or as_text(call_id)


def _typed_command(text: str) -> str | None:
    if not text.startswith(("<command-", "<bash-input>")):
        return None
    name, arguments, line = (
        re.search(_TAG.format(tag), text) for tag in ("command-name", "command-args", "bash-input")
    )
    return f"{name[1]} {arguments[1] if arguments else ''}".strip() if name else line and f"!{line[1]}"


def _note_answer(call: Event, details: Json) -> None:
    if (call.native_tool or "").lower() == "exitplanmode":
        call.text = as_text(details.get("plan"))
        call.reply = {"ok": "Approved", "denied": "No"}.get(call.status or "")
    elif answers := as_object(details.get("answers")):
        call.reply = "\n".join(", ".join(map(str, as_list(answer) or [answer])) for answer in answers.values())
