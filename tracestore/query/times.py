"""The ways to write a moment for `--since` and `--until`."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from tracestore.errors import InputError
from tracestore.git.repository import git

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_LAST_COMMIT = ("--literal-pathspecs", "log", "-1", "--no-show-signature")


def parse_moment(text: str, repository: Path, *, end_of_day: bool = False, now: datetime | None = None) -> datetime:
    """The moment that `text` names: an age such as `7d`, a day, an ISO time, a git ref, or a file's last commit.

    A whole day stands for its first moment in local time, or with `end_of_day` for its last.
    """
    now = now or datetime.now(UTC)
    text = text.strip()
    with suppress(ValueError, OverflowError):
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([mhdw])", text):
            return now - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        if day := _day(text, now):
            return datetime.combine(day, time.max if end_of_day else time.min).astimezone(UTC)
        if re.match(r"\d{4}-\d\d-\d\d[T ]", text):
            return datetime.fromisoformat(text).astimezone(UTC)
    of_ref = git(repository, *_LAST_COMMIT, "--format=%ct", "--end-of-options", text, "--")
    if seconds := of_ref or _changed_at(text, repository):
        return datetime.fromtimestamp(int(seconds), UTC)
    raise InputError(
        f"'{text}' is neither a time nor a git ref, nor a committed file.",
        "Write 90m, 12h, 7d, 2w, today, yesterday, 2026-03-01, 2026-03-01T14:00Z, a commit, tag or branch, or a path.",
    )


def _changed_at(path: str, repository: Path) -> str:
    """The time, in seconds, at which a change to `path` last came into this branch; empty if none did."""
    found = git(repository, *_LAST_COMMIT, "--first-parent", "--format=%ct %P", "--", path) or ""
    seconds, _, parents = found.partition(" ")
    if seconds and not parents and git(repository, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError(f"This clone is too shallow to tell when {path} changed.", "Run `git fetch --unshallow`.")
    return seconds


def _day(text: str, now: datetime) -> date | None:
    if text.lower() in _DAYS_AGO:
        return now.astimezone().date() - timedelta(days=_DAYS_AGO[text.lower()])
    return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
