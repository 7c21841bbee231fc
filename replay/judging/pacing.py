"""The pace of requests to a provider, by what its responses say of its rate limits."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

from tracestore.errors import AgentError

LONGEST_WAIT = 600  # seconds
_REMAINING = re.compile(r"x-ratelimit-remaining-([\w-]+)|anthropic-ratelimit-([\w-]+)-remaining")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


@dataclass
class _Allowance:
    remaining: float
    reset_at: float


class Pace:
    """The waits that all requests share, since a limit is the account's."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._resume_at = self._told_of = 0.0
        self._allowances: dict[str, _Allowance] = {}

    async def wait(self, tokens: int) -> None:
        """Wait until a request of so many tokens may go, and count it."""

        def need(name: str) -> int:
            return 1 if "requests" in name or "output" in name else tokens

        while True:
            spent = (each.reset_at for name, each in self._allowances.items() if each.remaining < need(name))
            until = max([self._resume_at, *spent])
            if (seconds := until - time.monotonic()) <= 0:
                break
            if seconds > LONGEST_WAIT:
                raise AgentError(f"The provider's rate limit calls for a wait of {seconds / 60:,.0f} minutes.")
            if seconds >= 2 and until > self._told_of + 1:
                self._told_of = until
                self._tell(f"Waiting {seconds:.0f} s for the provider")
            await asyncio.sleep(seconds)
        for name, each in self._allowances.items():
            each.remaining -= need(name)

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def note(self, headers: Mapping[str, str]) -> None:
        """Take from a response what is left of each limit, and when it is full again."""
        for name, value in headers.items():
            if found := _REMAINING.fullmatch(name):
                seconds = _seconds_until(headers.get(name.replace("remaining", "reset"), ""))
                if seconds is not None and value.isdecimal():
                    self._allowances[found[1] or found[2]] = _Allowance(int(value), time.monotonic() + seconds)


def advised_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds for which a response says to wait before trying again."""
    milliseconds = _seconds_until(headers.get("retry-after-ms", ""))
    return _seconds_until(headers.get("retry-after", "")) if milliseconds is None else milliseconds / 1000


def _seconds_until(text: str) -> float | None:
    """Providers write a number, a duration such as `6m0s`, an ISO time or an HTTP date."""
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    if re.fullmatch(r"(\d+(\.\d+)?(ms|s|m|h))+", text):
        return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([\d.]+)(ms|s|m|h)", text))
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return max(0.0, parse(text).timestamp() - time.time())
    return None
