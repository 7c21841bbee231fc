"""The branches of a transcript's `parentUuid` tree that show where the person went back."""

from tracestore.model.events import Event, Json

_ROOT = hash(None)


class Branches:
    """The tree of a session's lines, reduced to its prompts and replies.

    Parallel results, progress records, retries and compaction also branch or break the chain. Only a rewind gives two
    prompts that follow the same prompt or reply. Lines go by the hash of their id, since there can be millions.
    """

    def __init__(self) -> None:
        self._anchors: dict[int, int] = {}  # for each line, the nearest prompt or reply at or above it
        self._prompts: dict[int, Event] = {}  # for each of those, the latest prompt that followed it

    def add(self, line: Json, prompt: Event | None = None) -> None:
        """Add a line, with its first event if it is a prompt."""
        own, above = hash(str(line.get("uuid"))), self._above(line)
        is_reply = line.get("type") == "assistant"
        self._anchors[own] = own if prompt or is_reply or above is None else above
        if is_reply and above == _ROOT:  # the lines are not chained at all
            self._prompts.pop(_ROOT, None)
        if prompt and above is not None:
            self._prompts[above] = prompt

    def taken_back(self, line: Json) -> Event | None:
        """The first event that a prompt on `line` takes back, if it replaces an earlier prompt."""
        above = self._above(line)
        return None if above is None else self._prompts.get(above)

    def _above(self, line: Json) -> int | None:
        if parent := line.get("parentUuid"):
            return self._anchors.get(hash(str(parent)))
        is_break = line.get("subtype") == "compact_boundary" or line.get("isCompactSummary")
        return _ROOT if "parentUuid" in line and not is_break else None
