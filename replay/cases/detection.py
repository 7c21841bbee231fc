"""Which agent a project uses, going by its files."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from tracestore.config.drivers import DriverName

# OpenCode comes first, since it reads Claude Code's files too.
_SIGNS: dict[DriverName, tuple[str, ...]] = {
    "opencode": (".opencode/", "opencode.json", "opencode.jsonc"),
    "claude-code": ("CLAUDE.md", ".claude/"),
    "codex": (".codex/", "AGENTS.override.md"),
}
_SHARED_SIGN = "AGENTS.md"
_ITS_READERS: tuple[DriverName, ...] = ("codex", "opencode", "claude-code")
_PROGRAMS = {"opencode": "opencode", "claude-code": "claude", "codex": "codex"}


class Choice(NamedTuple):
    """A driver, and the reason for it as a clause."""

    driver: DriverName
    reason: str


def detect(folder: Path) -> Choice:
    """The driver for the project in `folder`. Of several that its files fit, one that is installed goes first."""
    signs = {
        driver: sign
        for driver, names in _SIGNS.items()
        if (sign := next((name for name in names if os.path.exists(f"{folder}/{name}")), None))
    }
    if not signs and (folder / _SHARED_SIGN).is_file():
        signs = dict.fromkeys(_ITS_READERS, _SHARED_SIGN)
    if not signs:
        return Choice("opencode", "the project has no agent's files, and it is the default")
    installed = [driver for driver in signs if shutil.which(_PROGRAMS[driver])]
    driver = next(iter(installed or signs))
    reason = f"the project has {signs.pop(driver)}"
    if signs:
        reason += f" and `{_PROGRAMS[driver]}` is installed" * bool(installed)
        reason += f" ({' and '.join(signs)} would fit too)"
    return Choice(driver, reason)
