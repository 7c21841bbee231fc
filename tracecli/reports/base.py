"""What a report must offer, so that it can come in every format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from tracecli.output import tables
from tracecli.output.terminal import paint, safe

MOST_LISTED = 25
_MOST_DETAILS = 5
_STYLES = {"pass": "dim", "known": "dim", "good": "green", "skip": "yellow", "warn": "yellow", "fail": "red"}
_BY_WEIGHT = (("fail",), ("good", "warn"), ("skip",))

Status = Literal["pass", "known", "good", "skip", "warn", "fail"]


class ReportResult(Protocol):
    """The result behind a report: a dataclass, which is what JSON holds. `errors` tell of work that was not done."""

    @property
    def ok(self) -> bool: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def errors(self) -> list[str]: ...


@dataclass(frozen=True)
class Check:
    """A test case to JUnit, an annotation to GitHub and an item in Markdown. All of its text is plain.

    Only a `fail` fails. A `pass` is not worth a mention, and what is `known` is only skipped. `label` is our own word
    for it, and `file` is from the root. For a person, `title` goes beside the name, and the `common` details are left
    out, since the report gives them once for all checks.
    """

    status: Status
    label: str
    group: str
    name: str
    details: Sequence[str] = ()
    file: str | None = None
    seconds: float | None = None
    title: str | None = None
    common: Collection[str] = ()


class Report(ABC):
    """A command's result in the pieces that every format is made from."""

    command: str

    def __init__(self, result: ReportResult, everything: bool) -> None:
        self.result, self.everything = result, everything

    @abstractmethod
    def total(self) -> str:
        """The closing line, in our own words and numbers only."""

    @abstractmethod
    def body(self) -> Iterable[str]:
        """The text above the total."""

    @abstractmethod
    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        """The columns and every row, for CSV."""

    @abstractmethod
    def checks(self) -> Iterable[Check]: ...

    def markdown_opening(self) -> Iterable[Iterable[str]]:
        """The blocks above the checks."""
        return ()

    def markdown_tables(self) -> Iterable[Iterable[str]]:
        return ()

    def json(self) -> object:
        return self.result

    def text(self) -> Iterator[str]:
        line = None
        for line in self.body():
            yield line
        yield from [""] if line else []
        yield paint(self.total(), "green" if self.result.ok else "red")

    def listed(self, checks: Sequence[Check]) -> Iterator[str]:
        """The checks as text, each with its details below it."""
        shown = checks[: None if self.everything else MOST_LISTED]
        for check in shown:
            label = paint(check.label.upper(), _STYLES[check.status])
            yield f"{label}  {safe(check.group)}  {safe(check.name)}".rstrip()
            yield from (f"      {line}" for line in self.details(check, safe))
        if more := len(checks) - len(shown):
            yield paint(f"… and {more:,} more; --all lists them.", "dim")

    def all_checks(self) -> Iterator[Check]:
        """The checks and the errors, or a report of a job that was half done would look clean."""
        for number, error in enumerate(self.result.errors, 1):
            yield Check("fail", "error", f"trace {self.command}", f"error {number}", error.split("\n"))
        yield from self.checks()

    def notable_checks(self) -> Iterator[Check]:
        """The checks that are worth a mention, failures first, since readers show only so many.

        It takes a pass for each weight, since there may be too many to keep.
        """
        seen: set[Status] = {"fail"}
        for statuses in _BY_WEIGHT:
            for check in self.all_checks() if seen.intersection(statuses) else ():
                seen.add(check.status)
                if check.status in statuses:
                    yield check

    def details(self, check: Check, escape: Callable[[str], str]) -> Iterator[str]:
        details = [line for line in check.details if self.everything or line not in check.common]
        shown = details[: None if self.everything else _MOST_DETAILS]
        yield from map(escape, shown)
        if more := len(details) - len(shown):
            yield f"… and {more:,} more"
