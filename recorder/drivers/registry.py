"""The drivers by name. Each is imported when it is asked for, since most commands run no agent."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recorder.drivers.base import Driver


def _opencode() -> "Driver":
    from recorder.drivers.opencode.driver import OpenCodeDriver

    return OpenCodeDriver()


DRIVERS: dict[str, Callable[[], "Driver"]] = {"opencode": _opencode}
DEFAULT = "opencode"
OF_UNMARKED_JOURNALS = "opencode"  # the first release had one driver, and its journals name none


def default_driver() -> "Driver":
    """Return the driver that runs cases."""
    return DRIVERS[DEFAULT]()
