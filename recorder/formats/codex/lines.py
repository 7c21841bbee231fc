"""The conversion of each line of a Codex rollout into events.

Most things are written twice: for the model, and for the interface.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from recorder.formats.base import ImportContext
from recorder.formats.codex.calls import CodexCalls
from recorder.formats.codex.items import mcp_item
from recorder.formats.codex.prompts import CodexPrompts
from recorder.formats.logfile import Record
from recorder.normalize.content import block_text, blocks, leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_object, as_text, as_time
from recorder.normalize.usage import add_usage
from tracestore.model.events import Json

SOURCE = "codex"
_BOOKKEEPING = {
    *("world_state", "inter_agent_communication_metadata", "retained_context", "additional_tools", "ghost_snapshot"),
    *(
        "agent_message",
        "agent_reasoning",
        "agent_reasoning_raw_content",
        "thread_settings_applied",
        "context_compacted",
    ),
    *("web_search_end", "view_image_tool_call", "compaction", "state"),
    *("AgentMessage", "Reasoning", "ContextCompaction", "WebSearch"),
}
_OPERATIONS = {"CommandExecution", "FileChange", "ImageView", "McpToolCall"}
_OLD_OPERATIONS = {"exec_command_end": "CommandExecution", "patch_apply_end": "FileChange"}
_REVIEW_EDGES = {
    "entered_review_mode": True,
    "EnteredReviewMode": True,
    "exited_review_mode": False,
    "ExitedReviewMode": False,
}
_USAGE = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cached_input_tokens",
    "cache_write_tokens": "cache_write_input_tokens",
    "reasoning_tokens": "reasoning_output_tokens",
}
_COPYING_TIME = timedelta(seconds=1)


class Thread:
    """The reader of one rollout. `meta` is its first line; `threads` are all that are read with it, by id."""

    def __init__(self, meta: Json, context: ImportContext, threads: dict[str, "Thread"]) -> None:
        self.meta = meta
        self.conversation = Conversation(str(meta["id"]), as_text(meta.get("agent_role")))
        self.title: str | None = None
        self.may_prompt = False
        self._context = context
        self._threads = threads
        self._calls = CodexCalls(self.conversation)
        self._prompts = CodexPrompts(self.conversation)
        self._step_is_open = self._step_has_items = self._has_usage_records = self._has_turn_ids = False
        self._responses: set[str] = set()
        self._total: Json | None = None

    def feed(self, records: Iterable[Record], *, inherited: bool = False) -> Iterator[int]:
        """Read `records` into the conversation, yielding the size of each.

        `inherited` lines are those of another rollout, which a fork refers to and does not copy.
        """
        self.conversation.copying = inherited
        for place, line, size in records:
            with self._context.problems.noting(place):
                payload = line.get("payload", line)
                self.conversation.now = as_time(line.get("timestamp")) or self.conversation.now
                if not inherited:
                    self._track_copying(line, as_object(payload))
                self._take(line, payload)
            yield size

    def _track_copying(self, line: Json, payload: Json) -> None:
        """Note whether this line is copied from another thread.

        A copy begins with that thread's first line. Only recent versions say where it ends.
        """
        conversation, own_from = self.conversation, as_integer(self.meta.get("subagent_history_start_ordinal"))
        if line.get("type") == "session_meta" and payload.get("id") != conversation.id:
            conversation.copying = True
        elif not conversation.copying:
            return
        elif own_from is not None and "ordinal" in line:
            conversation.copying = line["ordinal"] < own_from
        elif payload.get("type") == "task_started" and payload.get("turn_id"):
            self._has_turn_ids = True
            conversation.copying = str(payload["turn_id"]) < conversation.id  # both begin with a clock
        elif not self._has_turn_ids and conversation.now and (began := as_time(self.meta.get("timestamp"))):
            conversation.copying = conversation.now < began + _COPYING_TIME

    def _take(self, line: Json, payload: Json) -> None:
        kind, conversation = as_text(line.get("type") or line.get("record_type")), self.conversation
        if kind == "response_item" or ("payload" not in line and "type" in line):
            self._item(payload, line)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "turn_context":
            conversation.model = as_text(payload.get("model"))
            self._calls.settings = payload
            self.may_prompt |= payload.get("approval_policy") != "never"
        elif kind == "token_usage_record":
            self._has_usage_records = True
            if (response := as_text(payload.get("response_id"))) not in self._responses:
                self._responses.update(filter(None, [response]))
                self._add_usage(as_object(payload.get("usage")))
        elif kind == "compacted":
            conversation.add("other", text="compaction", extra=leftover({"summary": payload.get("message")}))
            self._end_step()
        elif kind not in ("session_meta", None):
            self._pass_over(kind, payload)

    def _item(self, item: Json, line: Json) -> None:
        kind, conversation, item_id = str(item["type"]), self.conversation, as_text(item.get("id"))
        if kind == "message" and item.get("role") == "assistant":
            self._join_step()
            is_summary = as_object(line.get("metadata")).get("compaction_output")
            conversation.add_message("system" if is_summary else "agent", text_of(item.get("content")), item_id)
            if item.get("phase") == "commentary":
                conversation.expect_more()
        elif kind == "message" and item.get("role") == "user":
            self._end_step()
            self._prompts.hear_item(item, has_events="payload" in line)
        elif kind == "reasoning":
            self._join_step()
            text = text_of(item.get("content") or item.get("summary"))
            conversation.add("reasoning", item_id, in_step=True, text=text or None)
        elif kind == "agent_message":
            self._end_step()
            text = "".join(
                str(part.get("encrypted_content") or block_text(part)) for part in blocks(item.get("content"))
            )
            is_brief = str(item.get("recipient")).startswith(f"{item.get('author')}/")
            conversation.add_message("parent" if is_brief else "system", text, item_id)
        elif kind.endswith("_call"):
            self._join_step()
            self._calls.begin(item)
        elif kind.endswith("_output"):
            self._step_is_open = False
            for call in self._calls.finish(item):
                if call.tool == "task":
                    self._link(as_arguments(call.output).get("agent_id"), call.event_id)
        elif kind != "message":  # the developer's role holds the vendor's prompts
            self._pass_over(kind, item)

    def _event(self, event: Json) -> None:
        conversation, item = self.conversation, as_object(event.get("item"))
        kind = str(item.get("type") if event["type"] == "item_completed" else event["type"])
        if kind == "user_message":
            if event.get("kind") in (None, "plain"):
                self._prompt(event.get("message"), as_list(event.get("local_images")), as_list(event.get("images")))
        elif kind == "UserMessage":
            parts = objects(item.get("content"))
            text = text_of([part for part in parts if "text" in part])
            self._prompt(
                text, [p["path"] for p in parts if "path" in p], [p["image_url"] for p in parts if "image_url" in p]
            )
        elif kind == "Plan":  # the agent's message has it too
            self._prompts.plan = as_text(item.get("text"))
        elif kind == "thread_rolled_back":
            self._end_step()
            self._prompts.roll_back(as_integer(event.get("num_turns")) or 0)
        elif kind in _REVIEW_EDGES:
            self._prompts.is_reviewing = _REVIEW_EDGES[kind]
            if self._prompts.is_reviewing:
                conversation.add("command", author="human", text="/review", extra=leftover(item or event, "type"))
        elif kind == "thread_name_updated":
            self.title = as_text(event.get("thread_name"))
        elif kind in _OPERATIONS:
            self._calls.observe(item)
        elif kind in _OLD_OPERATIONS:
            self._calls.observe(event | {"type": _OLD_OPERATIONS[kind], "id": event.get("call_id")})
        elif kind == "mcp_tool_call_end":
            self._calls.observe(mcp_item(event))
        elif kind in ("SubAgentActivity", "CollabAgentToolCall"):
            if item.get("kind") == "started" or item.get("tool") == "spawn_agent":
                for child in as_list(item.get("receiver_thread_ids")) or [item.get("agent_thread_id")]:
                    self._link(child, item.get("id"))
        elif kind == "sub_agent_activity":
            if event.get("kind") == "started":
                self._link(event.get("agent_thread_id"), event.get("event_id"))
        elif kind == "collab_agent_spawn_end":
            self._link(event.get("new_thread_id"), event.get("call_id"))
        elif kind == "token_count":
            self._count_tokens(as_object(event.get("info")))
        elif kind == "task_started":
            self._end_step()
            conversation.expect_more()
        elif kind == "error" or (kind == "task_complete" and event.get("error")):
            conversation.fail(as_text(as_object(event.get("error", event)).get("message")) or "failed")
        elif kind == "task_complete":
            conversation.ending = conversation.ending if conversation.ending[0] == "error" else ("completed", None)
        elif kind == "turn_aborted":
            self._abort(as_text(event.get("reason")))
        else:
            self._pass_over(kind, item or event)

    def _prompt(self, text: object, paths: list[object], images: list[object]) -> None:
        self._end_step()
        self._prompts.hear_event(as_text(text) or "", paths, images)

    def _abort(self, reason: str | None) -> None:
        """End a turn early. Codex does so too: for a new task, and in a subagent, at its parent's word."""
        self._prompts.is_reviewing = False
        if reason in (None, "interrupted") and "subagent" not in as_object(self.meta.get("source")):
            self.conversation.interrupt()
        else:
            self.conversation.ending = ("interrupted", f"the turn was aborted: {reason}")

    def _count_tokens(self, info: Json) -> None:
        """Add the usage by which the running total has grown. It starts at the parent's, and is often repeated."""
        total, before = as_object(info.get("total_token_usage")), self._total
        if not total or total == before:
            return
        self._total = total
        grown = {key: (total.get(key) or 0) - ((before or {}).get(key) or 0) for key in _USAGE.values()}
        usage = grown if before and min(grown.values()) >= 0 else as_object(info.get("last_token_usage", total))
        if not self._has_usage_records and any(usage.get(key) for key in _USAGE.values()):
            self._add_usage(usage)

    def _add_usage(self, usage: Json) -> None:
        """Set the usage of the current model call, or of a new one.

        By version, usage comes before its call's items, after them, or after their outputs.
        """
        if self.conversation.copying:
            return
        step = self.conversation.step
        if step is None or step.input_tokens is not None or step.copied:
            step, self._step_has_items = self.conversation.begin_step(), False
        add_usage(step, {column: usage.get(key, 0) for column, key in _USAGE.items()})
        self._step_is_open = not self._step_has_items

    def _join_step(self) -> None:
        conversation = self.conversation
        step = conversation.step if self._step_is_open and conversation.step else conversation.begin_step()
        step.end_ts = conversation.now
        self._prompts.end_pairing()
        self._step_is_open = self._step_has_items = True

    def _end_step(self) -> None:
        self.conversation.step = None

    def _link(self, thread_id: object, call_id: object) -> None:
        if thread_id and (call := self.conversation.called(as_text(call_id))):
            call.extra = (call.extra or {}) | {"agent_thread_id": thread_id}  # for a subagent that is imported later
        if (child := self._threads.get(str(thread_id))) and not self.conversation.copying:
            child.conversation.started_by = child.conversation.started_by or as_text(call_id)

    def _pass_over(self, kind: str | None, payload: object) -> None:
        if kind not in _BOOKKEEPING:
            self._context.unknown[f"{SOURCE}: {kind}"] += 1
            self.conversation.add("other", text=kind, extra=leftover(payload, "type"))
