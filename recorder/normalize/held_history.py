"""The history that a provider holds for a program, so that a request need only carry what is new."""

from collections import defaultdict

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text
from tracestore.model.events import Json


def previous_reply(request: Json) -> str | None:
    """The id of the reply that a request follows, where it names one."""
    return as_text(request.get("previous_response_id") or as_object(request.get("thread")).get("previous_message_id"))


def input_of(request: Json) -> list[Json]:
    """A request's messages or items. A bare text is the user's message."""
    listed = request.get("messages", request.get("input"))
    return objects(listed) if isinstance(listed, list) else [{"role": "user", "content": listed}] * bool(listed)


class HeldHistory:
    """What a provider remembers of the calls so far: replies, conversations and single items, each by its id."""

    def __init__(self) -> None:
        self._after: dict[str | None, Json] = {}  # each request with its reply added
        self._conversations: dict[str | None, list[Json]] = defaultdict(list)
        self._items: dict[str | None, Json] = {}

    def whole(self, request: Json, instructions: object = None) -> Json:
        """`request` as it would be if the provider held nothing. `instructions` are those that its reply repeats."""
        new = [self._items.get(_reference(item), item) for item in input_of(request)]
        earlier = self._after.get(previous_reply(request), {})
        history = input_of(earlier) or self._conversations.get(_conversation(request), [])
        whole = earlier | request
        if stored := as_object(request.get("prompt")):
            opening = objects(instructions)
            whole["instructions"] = None if opening else instructions or request.get("instructions")
            if not new and all(item.get("role") != "user" for item in opening):
                new = [{"role": "user", "content": as_text(stored.get("variables") or stored)}]
            new = [*(item for item in opening if item not in history or (not new and item.get("role") == "user")), *new]
        return whole | {_key(request): [*history, *new]}

    def remember(self, whole: Json, reply_id: str | None, output: list[Json]) -> None:
        """Take in a reply's `output`. `whole` is what `whole` made of its request."""
        history = [*input_of(whole), *output]
        self._items |= {as_text(item["id"]): item for item in output if item.get("id")}
        if reply_id:
            self._after[reply_id] = whole | {_key(whole): history}
        if conversation := _conversation(whole):
            self._conversations[conversation] = history

    def add_items(self, conversation: str, items: list[Json]) -> None:
        """Take in the items that a program put into a conversation with no call to a model."""
        self._conversations[conversation] = [*self._conversations[conversation], *items]


def _key(request: Json) -> str:
    return "messages" if "messages" in request else "input"


def _conversation(request: Json) -> str | None:
    named = request.get("conversation")
    return as_text(as_object(named).get("id") or named)


def _reference(item: Json) -> str | None:
    return as_text(item.get("id")) if item.get("type") == "item_reference" or item.keys() == {"id"} else None
