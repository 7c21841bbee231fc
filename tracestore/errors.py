"""The errors for every failure that a user can cause or mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class TraceError(Exception):
    """The base of all errors that are shown to a user. The message gives the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(f"{cause}\n{remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy


class InputError(TraceError):
    """An error in an argument, or in a file that the user wrote or named."""


class StoreError(TraceError):
    """A failure to read or write the store."""


class StoreChangedError(StoreError):
    """A failure to read because files were removed meanwhile.

    Only a backend without locks allows that. Starting again mends it.
    """

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(cause, remedy or "Try again when `trace compact` or `trace delete` has finished.")


class QueryError(TraceError):
    """A failure to run a query, rule or view."""


class AgentError(TraceError):
    """A failure to run the agent or its model."""


def suggest(name: str, known: Iterable[str], most: int = 20) -> str:
    """A remedy for a name that is not among `known`: the nearest, else a list of at `most` so many."""
    by_lower_case = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    choices = sorted(by_lower_case.values())
    return f"Choose from: {', '.join(choices[:most]) or '(none)'}{', ...' if len(choices) > most else ''}."


class StoreBusyError(StoreError):
    """A failure to lock the store, because another process is still reading or writing."""
