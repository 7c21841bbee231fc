"""What the person said in a Codex rollout, apart from what Codex and its editors say in the user's role."""

import re

from recorder.normalize.content import block_text, blocks
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_text
from recorder.normalize.user_text import is_injected, split_injected
from tracestore.model.events import Event, FileEffect, Json

_OWN_TEXT = re.compile(r"\s*<(?:user_action|heartbeat|hook_prompt|goal_context|recommended_plugins|codex_\w+)[ >]")
_IMAGE_TAG = re.compile(r"</?image\b[^>]*>")
_EDITORS_CONTEXT = re.compile(r"\s*(# .*?)^## My request(?: for Codex)?:\n(?=\s*\S)", re.DOTALL | re.MULTILINE)
_CARRIED_PLAN = re.compile(r"(PLEASE IMPLEMENT THIS PLAN:)\s*(\S.*)", re.DOTALL)
_ACCEPTANCE = re.compile(r"(?:please )?implement (?:the|this) (?:proposed )?plan[.:!]?", re.IGNORECASE)
_SHELL_LINE = re.compile(r"\s*<user_shell_command>\s*<command>\n(.*?)\n</command>", re.DOTALL)
_INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide"


class CodexPrompts:
    """The tracker of one rollout's messages in the user's role.

    Each is logged as an item for the model, and only those that a person sent also as an event, before or after it.
    `plan` is the latest that the agent proposed. While `is_reviewing`, Codex prompts itself.
    `ordinal` is that of the line that is being read.
    """

    def __init__(self, conversation: Conversation) -> None:
        self.plan: str | None = None
        self.is_reviewing = False
        self.ordinal = -1
        self._conversation = conversation
        self._unpaired: tuple[Event, str] | None = None  # the message that was logged once so far, and its text
        self._standing: list[tuple[int, Event]] = []  # the person's messages that are not taken back, by ordinal

    def hear_item(self, item: Json, *, has_events: bool) -> None:
        """Add a message as the model got it. In a rollout that `has_events`, it is not yet known to be the person's."""
        parts = sorted(blocks(item.get("content")), key=lambda block: "text" not in block)
        texts = [text for part in parts for text in split_injected(block_text(part)) if text]
        for injected in filter(_is_codexs, texts):
            if typed := _SHELL_LINE.match(injected):
                self._conversation.add("command", text=f"!{typed[1]}")
            self._conversation.add_message("system", injected)
        text = "\n".join(text for text in texts if not (_is_codexs(text) or _IMAGE_TAG.fullmatch(text)))
        earlier, self._unpaired = self._unpaired, None
        self.is_reviewing &= not text  # a review that was killed logs no end
        if text and not (earlier and earlier[0].author == "human" and _is_within(earlier[1], text)):
            message = self._add(text, as_text(item.get("id")))
            if not has_events:
                self._attribute(message)

    def hear_event(self, text: str, paths: list[object], images: list[object]) -> None:
        """Add a message as the interface showed it, with the `paths` and the other `images` that were attached."""
        text = split_injected(text)[-1]
        if self.is_reviewing or _is_codexs(text) or not (text or paths or images):
            return
        if (earlier := self._unpaired) and earlier[0].author == "system" and _is_within(text, earlier[1]):
            message, self._unpaired = earlier[0], None
        else:
            message = self._add("\n".join([text, *map(str, images)]))
            self._unpaired = message, text
        message.files = [FileEffect("read", str(path), "attachment") for path in paths] or None
        self._attribute(message)

    def end_pairing(self) -> None:
        """Note that the agent has answered, so that what comes next is another message, even with the same words."""
        self._unpaired = None

    def roll_back(self, count: int) -> None:
        """Take back the person's last `count` messages, and all that followed them."""
        if count > 0 and self._standing:
            self._take_back(len(self._standing[-count:]))

    def revert(self, ordinal: int) -> None:
        """Take back the lines from `ordinal` on. If no message of the person's is among them, it is not said which."""
        self.is_reviewing = False
        if count := sum(place >= ordinal for place, _ in self._standing):
            self._take_back(count)
        else:
            self._conversation.add("rewind")

    def _take_back(self, count: int) -> None:
        self._conversation.rewind(self._standing[-count][1])
        del self._standing[-count:]
        self.plan = self._unpaired = None

    def _add(self, text: str, event_id: str | None = None) -> Event:
        if context := _EDITORS_CONTEXT.match(text):
            self._conversation.add_message("system", context[1])
        message = self._conversation.add_message("system", text[context.end() if context else 0 :], event_id)
        self._unpaired = message, text
        return message

    def _attribute(self, message: Event) -> None:
        """Make `message` the person's, and add the answer that it gives to a plan."""
        conversation, text = self._conversation, (message.text or "").strip()
        message.author = "human"
        conversation.expect_more()
        self._standing.append((self.ordinal, message))
        if text.startswith(_INIT_PROMPT):
            message.kind, message.text, message.output = "command", "/init", text
        if carried := _CARRIED_PLAN.match(text):
            message.text, self.plan = carried.groups()
        if self.plan and _ACCEPTANCE.fullmatch((message.text or "").strip()):
            call = conversation.call(None, "exit_plan_mode", {"plan": self.plan}, reply="Approved")
            call.status, call.end_ts, self.plan = "ok", conversation.now, None


def _is_within(part: str, whole: str) -> bool:
    """Whether `whole` has `part`, apart from white space: an event joins a message's pieces with nothing between."""
    return "".join(part.split()) in "".join(whole.split())


def _is_codexs(text: str) -> bool:
    return is_injected(text) or bool(_OWN_TEXT.match(text))
