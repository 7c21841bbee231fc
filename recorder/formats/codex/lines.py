"""The conversion of each line of a Codex rollout into events.

Most things are written twice: for the model, and for the interface.
"""

from collections.abc import Callable, Iterable, Iterator

from recorder.formats.base import ImportContext
from recorder.formats.codex.calls import CodexCalls
from recorder.formats.codex.copies import CopiedHistory
from recorder.formats.codex.guardian import GuardianCalls
from recorder.formats.codex.items import operation_in
from recorder.formats.codex.prompts import CodexPrompts
from recorder.formats.codex.rollouts import Rollout, start_of
from recorder.formats.codex.steps import CodexSteps
from recorder.formats.logfile import Record
from recorder.normalize.content import block_text, blocks, leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.gaps import Gap
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_object, as_text, as_time
from recorder.normalize.responses_items import is_brief
from tracestore.model.events import Json

SOURCE = "codex"
APPROVAL = "recorded_approval"  # a line that a recording adds, since Codex logs no grant
# These repeat what other lines say, or hold only the program's own state.
_BOOKKEEPING = {
    *("world_state", "inter_agent_communication_metadata", "retained_context", "dynamic_tools_updated", "state"),
    *("additional_tools", "ghost_snapshot", "configuration_update", "compaction", "context_compaction"),
    *("agent_message", "agent_reasoning", "agent_reasoning_raw_content", "context_compacted"),
    *("collab_agent_interaction_end", "collab_waiting_end", "collab_close_end", "collab_resume_end"),
    *("dynamic_tool_call_request", "AgentMessage", "Reasoning", "ContextCompaction", "HookPrompt"),
    "FunctionCallOutput",
}
# No column holds these, so they are kept as they are.
_NOTES = {"thread_goal_updated", "undo_completed", "guardian_assessment", "security_risk_score", "realtime_item"}
_REVIEW_EDGES = {
    "entered_review_mode": True,
    "EnteredReviewMode": True,
    "exited_review_mode": False,
    "ExitedReviewMode": False,
}
_MISSING_ROLLOUT = Gap(
    "missing_rollout",
    "session",
    "a reverted thread goes on from a rollout that is not in the input",
    "What it took back is not known. Import the folder that holds all of the thread's rollouts.",
)


class Thread:
    """The reader of one thread. `meta` is its first line; `threads` are all those of its trace, by id."""

    def __init__(
        self, meta: Json, context: ImportContext, threads: dict[str, "Thread"], guardian: GuardianCalls
    ) -> None:
        self.meta = meta
        self.conversation = Conversation(str(meta["id"]), as_text(meta.get("agent_role")))
        self.title: str | None = None
        self.may_prompt = False
        self._context = context
        self._threads = threads
        self._calls = CodexCalls(self.conversation)
        self._prompts = CodexPrompts(self.conversation)
        self._steps = CodexSteps(self.conversation, meta, guardian)
        self._awaits_review = False

    def feed(self, inherited: Iterable[Record], rollouts: list[Rollout]) -> Iterator[int]:
        """Read the thread into the conversation, yielding the size of each record.

        `inherited` records are those of another thread, which a fork refers to and does not copy.
        """
        yield from self._read(inherited, lambda _: True)
        for number, rollout in enumerate(rollouts):
            start = start_of(rollout.meta)
            self._steps.begin_rollout(has_history=start > 0)
            if number or rollout.follows_revert:
                if not number or start > self._prompts.ordinal + 1:
                    _MISSING_ROLLOUT.note(self.conversation.id)
                self.conversation.copying, self.conversation.now = False, as_time(rollout.meta.get("timestamp"))
                self._prompts.revert(start)
            yield from self._read(rollout.file.records(self._context.problems), CopiedHistory(rollout.meta).holds)

    def _read(self, records: Iterable[Record], is_copied: Callable[[Json], bool]) -> Iterator[int]:
        conversation = self.conversation
        for place, line, size in records:
            with self._context.problems.noting(place):
                if not isinstance(line, dict) or not isinstance(payload := line.get("payload", line), dict):
                    raise ValueError("it is not a JSON object")
                conversation.now = as_time(line.get("timestamp")) or conversation.now
                conversation.copying = is_copied(line)
                self._prompts.ordinal = as_integer(line.get("ordinal")) or -1
                self._take(line, payload)
            yield size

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
            self._steps.hear_record(payload)
        elif kind == "inter_agent_communication":
            self._agent_message(payload, as_text(payload.get("encrypted_content") or payload.get("content")) or "")
        elif kind == "compacted":
            conversation.add("other", text="compaction", extra=leftover({"summary": payload.get("message")}))
            self._steps.end()
        elif kind not in ("session_meta", None):
            self._pass_over(kind, payload)

    def _item(self, item: Json, line: Json) -> None:
        kind, conversation, item_id = str(item["type"]), self.conversation, as_text(item.get("id"))
        if kind == "message" and item.get("role") == "assistant":
            if not self._awaits_review:  # Codex words a review's findings itself
                self._join_step()
            self._awaits_review = False
            is_summary = as_object(line.get("metadata")).get("compaction_output")
            conversation.add_message("system" if is_summary else "agent", text_of(item.get("content")), item_id)
            if item.get("phase") == "commentary":
                conversation.expect_more()
        elif kind == "message" and item.get("role") == "user":
            self._steps.end()
            self._prompts.hear_item(item, has_events="payload" in line)
        elif kind == "reasoning":
            self._join_step()
            text = text_of(item.get("content") or item.get("summary"))
            conversation.add("reasoning", item_id, in_step=True, text=text or None)
        elif kind == "agent_message":
            parts = blocks(item.get("content"))
            self._agent_message(item, "".join(str(part.get("encrypted_content") or block_text(part)) for part in parts))
        elif kind.endswith("_call"):
            self._join_step()
            self._calls.begin(item)
        elif kind.endswith("_output"):
            self._steps.close()
            for call in self._calls.finish(item):
                if call.tool == "task":
                    self._link(as_arguments(call.output).get("agent_id"), call.event_id)
        elif kind != "message":  # the developer's role holds the vendor's prompts
            self._pass_over(kind, item)

    def _event(self, event: Json) -> None:
        conversation, item = self.conversation, as_object(event.get("item"))
        kind = str(item.get("type") if event["type"] == "item_completed" else event["type"])
        if operation := operation_in(event):
            self._operate(operation)
        elif kind == APPROVAL:
            self._calls.note_approval(item, str(event["reply"]))
        elif kind == "user_message":
            if event.get("kind") in (None, "plain"):
                self._prompt(event.get("message"), as_list(event.get("local_images")), as_list(event.get("images")))
        elif kind == "UserMessage":
            parts = objects(item.get("content"))
            paths = [part["path"] for part in parts if "path" in part and "://" not in str(part["path"])]
            images = [part["image_url"] for part in parts if "image_url" in part]
            self._prompt(text_of([part for part in parts if "text" in part]), paths, images)
        elif kind == "Plan":  # the agent's message has it too
            self._prompts.plan = as_text(item.get("text"))
        elif kind == "thread_rolled_back":
            self._steps.end()
            self._prompts.roll_back(as_integer(event.get("num_turns")) or 0)
        elif kind in _REVIEW_EDGES:
            self._prompts.is_reviewing = _REVIEW_EDGES[kind]
            self._awaits_review = not self._prompts.is_reviewing
            if self._prompts.is_reviewing:
                conversation.add("command", author="human", text="/review", extra=leftover(item or event, "type"))
        elif kind == "thread_name_updated":
            self.title = as_text(event.get("thread_name"))
        elif kind == "thread_settings_applied":
            settings = as_object(event.get("thread_settings"))
            self._steps.tier = as_text(settings.get("service_tier"))
            conversation.model = conversation.model or as_text(settings.get("model"))
        elif kind in ("SubAgentActivity", "sub_agent_activity"):
            if (activity := item or event).get("kind") == "started":
                self._link(activity.get("agent_thread_id"), activity.get("id") or activity.get("event_id"))
        elif kind == "collab_agent_spawn_end":
            self._link(event.get("new_thread_id"), event.get("call_id"))
        elif kind == "token_count":
            self._steps.hear_total(as_object(event.get("info")))
        elif kind == "raw_response_completed" and event.get("guardian"):
            self._steps.hear_guardian(event)
        elif kind == "task_started":
            self._steps.end()
            self._awaits_review = False
            conversation.expect_more()
        elif kind == "error" or (kind == "task_complete" and event.get("error")):
            conversation.fail(as_text(as_object(event.get("error", event)).get("message")) or "failed")
        elif kind == "task_complete":
            conversation.ending = conversation.ending if conversation.ending[0] == "error" else ("completed", None)
        elif kind == "turn_aborted":
            self._abort(as_text(event.get("reason")))
        else:
            self._pass_over(kind, item or event)

    def _operate(self, item: Json) -> None:
        if self._prompts.is_reviewing:  # the reviewer's own rollout has the call
            self.conversation.add("other", text="call of a review", extra=leftover(item))
            return
        self._calls.observe(item)
        if item["type"] == "CollabAgentToolCall" and item.get("tool") == "spawn_agent":
            for child in as_list(item.get("receiver_thread_ids")):
                self._link(child, item.get("id"))

    def _agent_message(self, message: Json, text: str) -> None:
        self._steps.end()
        self.conversation.add_message("parent" if is_brief(message) else "system", text, as_text(message.get("id")))

    def _prompt(self, text: object, paths: list[object], images: list[object]) -> None:
        self._steps.end()
        self._prompts.hear_event(as_text(text) or "", paths, images)

    def _abort(self, reason: str | None) -> None:
        """End a turn early. Codex does so too: for a new task, and in a subagent, at its parent's word."""
        self._prompts.is_reviewing = False
        if reason in (None, "interrupted") and "subagent" not in as_object(self.meta.get("source")):
            self.conversation.interrupt()
        else:
            self.conversation.ending = ("interrupted", f"the turn was aborted: {reason}")

    def _join_step(self) -> None:
        self._steps.join()
        self._prompts.end_pairing()

    def _link(self, thread_id: object, call_id: object) -> None:
        if thread_id and (call := self.conversation.called(as_text(call_id))):
            call.extra = (call.extra or {}) | {"agent_thread_id": thread_id}  # for a subagent that is imported later
        if (child := self._threads.get(str(thread_id))) and not self.conversation.copying:
            child.conversation.started_by = child.conversation.started_by or as_text(call_id)

    def _pass_over(self, kind: str | None, payload: object) -> None:
        if kind in _BOOKKEEPING:
            return
        if kind not in _NOTES:
            self._context.unknown[f"{SOURCE}: {kind}"] += 1
        self.conversation.add("other", text=kind, extra=leftover(payload, "type"))
