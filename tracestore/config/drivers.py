"""The names of the drivers, as cases, configs and the settings write them."""

from typing import Literal, get_args

DriverName = Literal["opencode", "claude-code", "codex", "command"]
DRIVER_NAMES: tuple[DriverName, ...] = get_args(DriverName)
