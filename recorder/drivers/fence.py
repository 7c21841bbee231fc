"""The fence around a workspace, for an agent that has no sure one of its own."""

import os
from pathlib import Path

from recorder.normalize.parts import MessagePart
from recorder.proxy.bounds import Bounds
from recorder.proxy.calls import PlayedCall
from recorder.proxy.player import Surroundings
from tracestore.model.events import Json


class Fence:
    """The judge of which paths lie outside the workspace and the agent's own folder.

    A shell line is read as for a replay's guard, and may also write to a temporary folder.
    """

    def __init__(self, here: Surroundings) -> None:
        self._bounds, self._tools = Bounds(here.places, here.places), here.tools

    def is_outside(self, path: str) -> bool:
        return not self._bounds.holds(self._bounds.resolved(path))

    def breaches(self, name: str, args: Json, folder: str) -> list[str]:
        """Return the paths outside that a call may change, if it is made in `folder`."""
        call = PlayedCall.of(MessagePart("call", name=name, args=args), self._tools)
        found: list[Path | None] = []
        for target in call.targets(folder, os.environ):
            is_file_tools = call.tool in ("write", "edit") and self.is_outside(target.path)
            found.append(self._bounds.resolved(target.path) if is_file_tools else self._bounds.breach(target))
        return [str(path) for path in found if path]

    def shown(self, path: str) -> str:
        """Return a path as a strategy's patterns see it: from the workspace, if it lies there."""
        real, folder = self._bounds.resolved(path), self._bounds.folder
        return str(real.relative_to(folder) if real.is_relative_to(folder) else real)
