"""The conversion of each line of a Claude Code transcript into events."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from recorder.formats.base import ImportContext
from recorder.formats.claude_code.outcomes import ending_of, note_answer, note_patch
from recorder.formats.claude_code.prompts import Prompts
from recorder.formats.logfile import Record
from recorder.normalize.content import blocks, leftover, objects, text_of
from recorder.normalize.content_blocks import block_part
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_number, as_object, as_text, as_time
from recorder.normalize.parts import add_part
from recorder.normalize.results import end_call, is_plan
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_api_usage
from recorder.normalize.user_text import is_injected, mentioned, typed_command
from tracestore.model.events import Event, FileEffect, Json, Trace

SOURCE = "claude-code"
RUNNING_COST = "totalCostUSD"
# These repeat other lines, or hold the vendor's prompts and the interface's state.
BOOKKEEPING = {
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch", "call-started"),
    *("file-history-snapshot", "last-prompt", "mode", "permission-mode", "progress", "queue-operation", "summary"),
    *("agent-name", "tools-used"),
}
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}
_VENDOR_ATTACHMENTS = re.compile(
    r"prompt_snapshot|remote_session_change|\w+_(?:listing|delta|record)|model|date|environment"
)
_LATEST_COMMIT = re.compile(r"\nRecent commits:\n([0-9a-f]{7,40}) ")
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
_SIGNS_OF_RUNNING = ("bash_progress", "agent_progress", "mcp_progress", "waiting_for_task")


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
        self.workflows: dict[str, list[str]] = defaultdict(list)  # the subagents of each run of a workflow
        self._context = context
        self._costs = costs
        self._spilled = spilled
        self._counted: set[str] = set()
        self._cost: float | None = 0
        self._seen: set[int] = set()  # hashes, since there can be millions
        self._command: Event | None = None
        self._prompts = Prompts(self.top)
        self._running: set[str | None] = set()  # the calls that showed progress
        self._relayed: set[str] = set()  # the subagents that are known only from `progress` lines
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
        if into is self.top:
            self._prompts.finish()

    def take(self, line: Json, into: Conversation) -> None:
        kind, uuid = str(line.get("type")), as_text(line.get("uuid"))
        if hash((into.id, uuid)) in self._seen:
            return
        if uuid and kind not in BOOKKEEPING:
            self._seen.add(hash((into.id, uuid)))
        if into is self.top and line.get("isSidechain") and kind not in BOOKKEEPING:
            into = self._sidechain(line)
        if into is self.top:
            self._prompts.branches.add(line)
        if kind == "progress":
            self._progress(line, as_object(line.get("data")))
        elif kind == "queue-operation":
            self._prompts.queue.change(line)
            into.background.note_message(text_of(line.get("content")))
        elif kind not in BOOKKEEPING:
            self._convert(into, line, kind, uuid)

    def _convert(self, into: Conversation, line: Json, kind: str, uuid: str | None) -> None:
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
            if kind != "pr-link":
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
        if into is self.top and not (into.step and into.step.event_id == message.get("id")):
            self._prompts.before_step()
        into.model, self._command = as_text(message.get("model")), None
        step = into.begin_step(as_text(message.get("id")))
        if into is self.top and (step.copied or step.event_id in self._counted):
            self._cost = self._costs.get(step.event_id or "")  # a fork's total begins at its original's
        add_api_usage(into, as_object(message.get("usage")))
        step.cost = as_number(line.get("costUSD")) or step.cost  # the earliest versions price each call
        step.extra = leftover(line | {"stop_reason": message.get("stop_reason")}, *_IN_COLUMNS)
        for number, block in enumerate(blocks(message.get("content"))):
            add_part(into, block_part(block, "agent"), f"{uuid}/{number}" if number and uuid else uuid)
            call = into.called(as_text(block.get("id"))) if block.get("type") == "tool_use" else None
            if call and line.get("cwd") not in (None, self.trace.cwd):
                call.extra = {"cwd": line["cwd"]}
        if message.get("stop_reason") == "tool_use":
            into.expect_more()

    def _user(self, into: Conversation, line: Json, uuid: str | None) -> None:
        content = list(blocks(line["message"]["content"]))
        results = [block for block in content if block.get("type") == "tool_result"]
        for block in results:
            self._result(into, line, block)
        content = [block for block in content if block.get("type") != "tool_result"]
        text, extra = text_of(content), leftover(line, *_IN_COLUMNS, "planContent")
        origin = as_object(line.get("origin")).get("kind", "human")
        if not text.strip():
            return
        into.is_warmup |= into is not self.top and text == "Warmup" and not line.get("parentUuid")
        command, self._command = self._command, None
        is_expansion = line.get("isMeta") and (text.startswith("Base directory") or not is_injected(text))
        into.expanding = command if is_expansion else None  # the line's own marks are surer than its place
        if line.get("sourceToolUseID") or (command and is_expansion):
            into.add_expansion(text, uuid)
        elif origin == "coordinator":
            into.add_message("parent", text, uuid, extra=extra)
        elif line.get("isMeta") or line.get("isCompactSummary") or origin != "human":
            into.add_message("system", text, uuid, extra=extra)
        elif results or into is not self.top:
            into.add_user_message(content, uuid, extra=extra)
        else:
            added = self._prompts.add(line, content, extra)
            self._command = next((event for event in added[-1:] if event.kind == "command"), None)
            if plan := as_text(line.get("planContent")):  # such a session has no first prompt to go by
                self.trace.title = self.trace.title or plan.strip().partition("\n")[0].strip("# ")

    def _progress(self, line: Json, data: Json) -> None:
        """Take in a `progress` line. One of a subagent repeats a line of its transcript, which may be missing."""
        call_id, agent_id = as_text(line.get("parentToolUseID")), as_text(data.get("agentId"))
        if data.get("type") in _SIGNS_OF_RUNNING:
            self._running.add(call_id)
        if not agent_id:
            return
        repeated = as_object(data.get("message"))
        if repeated.get("type") in ("user", "assistant") and (
            agent_id in self._relayed or agent_id not in self.subagents
        ):
            self._relayed.add(agent_id)
            own = {"timestamp": line.get("timestamp"), **repeated, "isSidechain": True, "agentId": agent_id}
            self.take(own, self.top)
        self._link(agent_id, call_id)

    def _result(self, into: Conversation, line: Json, block: Json) -> None:
        call = into.add_result(as_text(block.get("tool_use_id")), text_of(block.get("content")), "ok")
        details, decision = as_object(line.get("toolUseResult")), as_object(line.get("permissionDecision"))
        extra = leftover(line | {"result": leftover(details, *_REPEATED)}, *_IN_COLUMNS)
        call.extra = (call.extra or {}) | (extra or {}) or None
        if (call.output or "").startswith("<persisted-output>"):
            call.output = self._spilled(call.output or "") or call.output
        if agent_id := as_text(details.get("agentId")):
            self._note_subagent(agent_id, call, details)
        for member in self.workflows.get(str(details.get("runId")), ()):
            self._link(member, call.event_id)
        ending = ending_of(call, line, is_error=bool(block.get("is_error")), ran=call.event_id in self._running)
        end_call(into, call, ending, as_text(details.get("backgroundTaskId")))
        if call.tool == "bash" and call.status == "ok" and not details.get("returnCodeInterpretation"):
            call.exit_code = 0
        note_patch(call, details)

        source = str(decision.get("source", ""))
        if call.tool == "question":
            note_answer(call, details)
            if is_plan(call) and ending == "rejected" and into.is_stopped:
                self._prompts.note_stopped_plan(call)
        elif source.startswith("user") and decision.get("decision") != "reject":
            into.add_permission(call, "always" if source == "user_permanent" else "once")
        elif not decision and call.status in ("ok", "unknown") and "permissions" not in self.trace.blind_spots:
            self.trace.blind_spots.append("permissions")

    def _attachment(self, into: Conversation, attached: Json, uuid: str | None) -> None:
        kind = str(attached.get("type"))
        content = as_object(attached.get("content"))
        if found := _LATEST_COMMIT.search(str(as_object(attached.get("context")).get("gitStatus"))):
            self.trace.git_commit = self.trace.git_commit or found[1]
        if kind in ("instructions", "nested_memory"):
            files = objects(attached.get("files")) or [attached | content]
            effects = [FileEffect("read", str(file["path"]), "auto") for file in files]
            into.add_message(
                "system", "\n".join(as_text(file.get("content")) or "" for file in files), uuid, files=effects
            )
        elif kind in ("file", "already_read_file"):
            text = as_text(as_object(content.get("file")).get("content")) or ""
            into.add_message("system", text, uuid, files=[FileEffect("read", str(attached["filename"]), "attachment")])
        elif kind == "queued_command":  # typed while the agent worked, which has no line of its own
            origin = as_object(attached.get("origin")).get("kind", "human")
            prompt = text_of(attached.get("prompt"))
            self._prompts.queue.logged(prompt, opens_turn=False)
            into.expanding = None
            if attached.get("commandMode", "prompt") == "prompt" and origin == "human" and not attached.get("isMeta"):
                into.add_user_message(attached.get("prompt"), uuid, files=mentioned(prompt))
            else:
                into.add_message("system", prompt, uuid)
        elif not _VENDOR_ATTACHMENTS.fullmatch(kind):
            into.add("other", uuid, text=kind, extra=leftover(attached, "type"))

    def _notice(self, into: Conversation, line: Json, uuid: str | None) -> None:
        subtype, extra = as_text(line.get("subtype")) or "system", leftover(line, *_IN_COLUMNS, "subtype")
        if subtype == "task_notification":  # the stream's form
            into.background.note_end(as_text(line.get("task_id")), str(line.get("status")), str(line.get("summary")))
        if command := typed_command(as_text(line.get("content")) or ""):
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

    def _note_subagent(self, agent_id: str, call: Event, details: Json) -> None:
        """Tie a subagent to its `call`, whose result's `details` tell whether any of its work is missing."""
        if details.get("totalToolUseCount") == 0:
            self.subagent(agent_id)
        elif details.get("isAsync") and agent_id in self._relayed:  # its progress is not logged from here on
            self.trace.blind_spots.append("subagents")
            if not self.subagent(agent_id).step:
                del self.subagents[agent_id]
        self._link(agent_id, call.event_id)

    def _link(self, agent_id: object, call_id: object) -> None:
        if child := self.subagents.get(str(agent_id)):
            child.started_by = child.started_by or as_text(call_id)
