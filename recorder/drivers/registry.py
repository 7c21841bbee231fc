"""The drivers by name. Each is imported when it is asked for, since most commands run no agent."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recorder.drivers.base import Driver


def _opencode() -> "Driver":
    from recorder.drivers.opencode.driver import OpenCodeDriver

    return OpenCodeDriver()


def _claude_code() -> "Driver":
    from recorder.drivers.claude_code.driver import ClaudeCodeDriver

    return ClaudeCodeDriver()


def _codex() -> "Driver":
    from recorder.drivers.codex.driver import CodexDriver

    return CodexDriver()


def _command() -> "Driver":
    from recorder.drivers.command.driver import CommandDriver

    return CommandDriver()


DRIVERS: dict[str, Callable[[], "Driver"]] = {
    "opencode": _opencode,
    "claude-code": _claude_code,
    "codex": _codex,
    "command": _command,
}
OF_UNMARKED_JOURNALS = "opencode"  # the first release had one driver, and its journals name none
