"""The conversion of a Gemini CLI session's messages into events."""

import re

from recorder.formats.base import ImportContext
from recorder.formats.gemini_cli.calls import end_call, part_text
from recorder.formats.gemini_cli.history import REWIND, ChatMessage
from recorder.formats.gemini_cli.prompts import SUMMARY, add_prompt
from recorder.normalize.content import blocks, leftover, objects
from recorder.normalize.conversation import Conversation, is_unanswered
from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text, as_time
from recorder.normalize.results import is_plan
from recorder.normalize.usage import add_usage
from tracestore.model.events import MID_TURN, Event, Json

SOURCE = "gemini-cli"

# What the program says in the model's role, so that the turns alternate.
_FILLERS = (
    "Got it. Thanks for the additional context!",
    "[The previous response was interrupted before it completed.]",
)
# What columns hold, and what only draws the call on the screen, such as whole files around an edit.
_CALL_FIELDS = (
    *("id", "name", "args", "result", "status", "timestamp"),
    *("resultDisplay", "displayName", "description", "renderOutputAsMarkdown"),
)
_ASKED_AT = re.compile(r"[-_](\d{13})[-_]")
_FOLDERS = re.compile(r".*[/\\]")


class ChatSession:
    """The builder of one session's conversation. `calls` are its tool calls by id."""

    def __init__(self, session_id: str, agent: str | None, context: ImportContext) -> None:
        self.conversation = Conversation(session_id, agent)
        self.calls: dict[str | None, Event] = {}
        self.is_empty = True  # each start of the program leaves a session with nothing but its context
        self._context = context
        self._firsts: dict[str | None, Event] = {}  # by message id, where a rewind may go back to
        self._said: dict[str, Event] = {}  # the first event of the latest message with each text
        self._written: dict[str, str | None] = {}  # by file name, since a plan is shown from its file

    def take(self, message: ChatMessage) -> None:
        into, record = self.conversation, message.record
        kind, key = record.get("type"), as_text(record.get("id"))
        into.now, into.copying = as_time(record.get("timestamp")) or into.now, message.is_copy
        if REWIND in record:
            self._rewind(as_text(record[REWIND]))
        elif kind == "user":
            self._user(record, key)
        elif message.is_reply:
            self._reply(record, list(message.calls.values()), key)
        elif kind == "gemini":
            self._made_up(list(blocks(record.get("content"))), key)
        elif kind in ("info", "warning", "error"):
            self._notice(kind, "\n".join(map(part_text, blocks(record.get("content")))), key)
        else:
            name = as_text(kind) or next(iter(record))
            self._context.unknown[f"{SOURCE}: {name}"] += 1
            into.add("other", key, text=name, extra=leftover(record, "id", "timestamp", "type"))

    def _rewind(self, target: str | None) -> None:
        if first := self._firsts.get(target):
            self.conversation.rewind(first)
        else:
            self.conversation.add("other", text="rewind to a message that is missing", extra={REWIND: target})

    def _user(self, record: Json, key: str | None) -> None:
        into, parts = self.conversation, list(blocks(record["content"]))
        answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
        into.is_stopped = False
        for answer in answers:
            self._answer(answer, parts)
        # Beside results, a picture is part of one, and a text may be the person's hint.
        texts = [part_text(part) for part in parts if "text" in part or not answers]
        if into.copying:
            if repeated := next((self._said[text] for text in reversed(texts) if text in self._said), None):
                self._firsts[key] = repeated
            texts = [text for text in texts if text not in self._said]
        if into.copying and SUMMARY in "".join(texts):
            into.copying = False
            into.add("other", key and f"{key}/compaction", text="compaction")
            added = [into.add_message("system", "\n".join(texts), key)]
        else:
            added = add_prompt(into, texts, "\n".join(map(part_text, blocks(record.get("displayContent")))), key)
        if added:
            self._firsts.setdefault(key, added[0])
            self._said |= dict.fromkeys(texts, added[0])
            self.is_empty &= into.copying or added[0].author == "system"

    def _answer(self, answer: Json, parts: list[Json]) -> None:
        """Take in a result as it went to the model. Of some refused calls, the log has nothing else."""
        into, call_id = self.conversation, as_text(answer.get("id"))
        call = self.calls.get(call_id) or self._call(call_id, answer["name"], None)
        if is_unanswered(call):
            call.end_ts = into.now
            end_call(into, call, parts, {})
        into.mark_input()

    def _reply(self, record: Json, calls: list[Json], key: str | None) -> None:
        into = self.conversation
        self.is_empty &= into.copying
        into.model = as_text(record.get("model")) or into.model
        step = self._firsts[key] = into.begin_step(key)
        if tokens := as_object(record.get("tokens")):
            add_usage(step, _usage(tokens))
        for number, thought in enumerate(objects(record.get("thoughts"))):
            text = "\n".join(filter(None, (as_text(thought.get(name)) for name in ("subject", "description"))))
            into.add("reasoning", key and f"{key}/thought/{number}", in_step=True, text=text)
        if text := _spoken(list(blocks(record.get("content")))):
            self._said[text] = into.add_message("agent", text, key and f"{key}/text")
        into.ending = ("completed", None)
        for number, each in enumerate(calls):
            if number and _came_after(each, calls[number - 1]):
                into.now = as_time(each.get("timestamp")) or into.now
                into.begin_step(f"{key}/{number}")
            self._recorded_call(each)
        if any(each.get("status") == "cancelled" for each in calls) and not into.is_stopped:
            self._interrupt(key and f"{key}/cancelled")

    def _recorded_call(self, record: Json) -> None:
        into, began = self.conversation, self.conversation.now
        call = self._call(as_text(record.get("id")), record["name"], as_arguments(record.get("args")))
        call.extra = leftover(record, *_CALL_FIELDS)
        if record.get("result") or record.get("status") in ("success", "error", "cancelled"):
            into.now = call.end_ts = as_time(record.get("timestamp")) or began
            end_call(into, call, record.get("result"), record)
            into.mark_input()
            into.now = began
        args = call.args or {}
        if call.tool in ("write", "edit") and call.status == "ok":
            written = as_object(record.get("resultDisplay")).get("newContent", args.get("content"))
            self._written[_file_name(args.get("file_path"))] = as_text(written)
        elif is_plan(call):
            call.text = self._written.get(_file_name(args.get("plan_filename") or args.get("plan_path")))

    def _call(self, call_id: str | None, name: object, args: Json | None) -> Event:
        call = self.calls[call_id] = self.conversation.call(call_id, str(name), args)
        return call

    def _made_up(self, parts: list[Json], key: str | None) -> None:
        """Take in a message that the program wrote in the model's role: a copy, or a skill that the person chose."""
        into, text = self.conversation, _spoken(parts)
        into.step = None
        if text and text not in _FILLERS and not (into.copying and text in self._said):
            self._said[text] = into.add_message("agent", text, key)
        for asked in (part["functionCall"] for part in parts if "functionCall" in part):
            if (call_id := as_text(asked.get("id"))) is None or call_id not in self.calls:
                self._call(call_id, asked["name"], as_arguments(asked.get("args")))

    def _notice(self, kind: str, text: str, key: str | None) -> None:
        into = self.conversation
        if text == "Request cancelled." and into.is_stopped:
            into.ending = ("interrupted", "the person rejected a call")
        elif text == "Request cancelled.":
            self._interrupt(key)
        elif kind == "error" and into.ending[1] == MID_TURN:
            into.fail(text, key)
        elif text:
            into.add("other", key, text=kind, extra={"content": text})

    def _interrupt(self, key: str | None) -> None:
        if self.conversation.ending[1] in (None, MID_TURN):  # a cancelled call and a notice tell of the same stop
            self.conversation.interrupt(key)


def _usage(tokens: Json) -> Json:
    """The counts, with the prompts of the provider's own tools as input and thoughts as output."""

    def total(*names: str) -> int:
        return sum(as_integer(tokens.get(name)) or 0 for name in names)

    return {
        "input": total("input", "tool"),
        "output": total("output", "thoughts"),
        "cached": total("cached"),
        "thoughts": total("thoughts"),
    }


def _spoken(parts: list[Json]) -> str:
    return "".join(part_text(part) for part in parts if not part.get("thought") and "functionCall" not in part).strip()


def _came_after(call: Json, earlier: Json) -> bool:
    """Whether `call` was asked for once `earlier` had ended. Older versions add a wordless reply to the one before."""
    asked, ended = _ASKED_AT.search(str(call.get("id"))), as_time(earlier.get("timestamp"))
    return bool(asked and ended and int(asked[1]) > round(ended.timestamp() * 1000))


def _file_name(path: object) -> str:
    return _FOLDERS.sub("", str(path))
