"""The ways to write a moment for `--since` and `--until`."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from tracestore.errors import InputError
from tracestore.git.repository import git

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1}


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
    # By first parents, a file changed when that was merged into this branch.
    last = ("--literal-pathspecs", "log", "-1", "--first-parent", "--no-show-signature", "--format=%ct")
    if seconds := git(repository, *last, "--end-of-options", text, "--") or git(repository, *last, "--", text):
        return datetime.fromtimestamp(int(seconds), UTC)
    raise InputError(
        f"'{text}' is neither a time nor a git ref, nor a committed file.",
        "Write 90m, 12h, 7d, 2w, today, yesterday, 2026-03-01, 2026-03-01T14:00Z, a commit, tag or branch, or a path.",
    )


def _day(text: str, now: datetime) -> date | None:
    if text.lower() in _DAYS_AGO:
        return now.astimezone().date() - timedelta(days=_DAYS_AGO[text.lower()])
    return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
