"""Every failure that a user can cause or mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class TraceError(Exception):
    """The job could not be done. The message gives the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(f"{cause}\n{remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy


class InputError(TraceError):
    """An argument, or a file that the user wrote or named, is wrong."""


class StoreError(TraceError):
    """The store cannot be read or written."""


class StoreChangedError(StoreError):
    """Files were removed under a reader, which only a store without locks allows. Starting again mends it."""

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(cause, remedy or "Try again when `trace compact` or `trace delete` has finished.")


class QueryError(TraceError):
    """A query, rule or view does not run."""


class AgentError(TraceError):
    """The agent or its model cannot be run."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among `known`."""
    by_lower_case = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    choices = sorted(by_lower_case.values())
    return f"Choose from: {', '.join(choices[:20]) or '(none)'}{', ...' if len(choices) > 20 else ''}."


class StoreBusyError(StoreError):
    """Another process is still reading or writing."""
