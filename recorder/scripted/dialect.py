"""How a script, which has OpenCode's tool and argument names, is said to one agent."""

from typing import NamedTuple

from recorder.proxy.request import ModelRequest
from tracestore.cases.script import ScriptedCall, ScriptedReply
from tracestore.model.events import Json

SIDE_MODEL = "side-calls"


class NativeCall(NamedTuple):
    """A call in an agent's own terms. A tool that takes free text has that as its `arguments`."""

    name: str
    arguments: Json | str
    namespace: str | None = None


class Dialect:
    """The script as it is written. A driver overrides what its agent says in another way."""

    def is_side_call(self, asked: ModelRequest) -> bool:
        """Return whether a request is for a title or a summary, and so takes nothing from the script."""
        return asked.exchange.fields.get("model") == SIDE_MODEL

    def steps(self, reply: ScriptedReply) -> list[ScriptedReply]:
        """Return a reply as the one or more that the agent must be given for it."""
        return [reply]

    def calls(self, call: ScriptedCall, asked: ModelRequest) -> list[NativeCall]:
        """Return a call as the agent's nearest, among the tools that `asked` offers."""
        return [NativeCall(call.tool, call.args)]
