"""What logs lack although they could be read. An import gathers these, to warn once of each kind."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

log = logging.getLogger(__name__)

EXAMPLES = 2  # how many places a warning names


class Gap(NamedTuple):
    """A kind of gap. `fact` says what is so of one `noun` or of several, and `remedy` what follows or helps."""

    kind: str
    noun: str
    fact: str
    remedy: str

    def note(self, place: str) -> None:
        """Report this gap at `place`: to the import that gathers them, or else as a warning."""
        if (gaps := _gathering.get()) is None:
            log.warning("%s", self.describe([place]))
        else:
            gaps.found.setdefault(self, {}).setdefault(place, gaps.file)

    def describe(self, places: Sequence[str]) -> str:
        if len(places) == 1:
            return f"{places[0]}: {self.fact}. {self.remedy}"
        more = f" and {len(places) - EXAMPLES:,} more" if len(places) > EXAMPLES else ""
        return f"In {len(places):,} {self.noun}s, {self.fact}: {', '.join(places[:EXAMPLES])}{more}.\n  {self.remedy}"


class Gaps:
    """The gaps of one import. `found` has each kind's places, each with the `file` that was being read."""

    def __init__(self) -> None:
        self.found: dict[Gap, dict[str, str]] = {}
        self.file = ""

    @contextmanager
    def gathering(self) -> Iterator[None]:
        token = _gathering.set(self)
        try:
            yield
        finally:
            _gathering.reset(token)


_gathering: ContextVar[Gaps | None] = ContextVar("gaps", default=None)

MISSING_SUBAGENT = Gap(
    "missing_subagent",
    "session",
    "a subagent's log is not in the input",
    "What it could have changed is scored as unknown. Import the folder that also holds the subagents' logs.",
)
MISSING_OUTPUT = Gap(
    "missing_output",
    "session",
    "the file with a call's whole output is missing or too large",
    "Only the output's start is kept. Keep the session's tool-results folder beside its transcript.",
)
CUT_LINE = Gap(
    "cut_line",
    "file",
    "the last line is cut short, and was left out",
    "If the agent is still running, import again when it is done.",
)
REPEATED_IDS = Gap(
    "repeated_ids",
    "session",
    "several records have the same id, as a scrubber leaves them",
    "All were kept, with a number added to the id.",
)
