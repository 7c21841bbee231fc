"""A script: the model's replies for one case, written in `NAME.script.yaml` beside it."""

from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue, NonNegativeInt, model_validator

from tracestore.cases.discovery import SCRIPT_SUFFIX
from tracestore.cases.loader import CaseEntry
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.validation import CamelCaseModel, OneOrMore
from tracestore.userfiles.yamlfile import YAML, Document

PROVIDER = "scripted"


class ScriptedCall(CamelCaseModel):
    """A tool call that the scripted model makes. `child` are the replies of the subagent that it starts."""

    tool: str
    args: dict[str, JsonValue] = {}
    child: "list[ScriptedReply]" = []


class ScriptedFailure(CamelCaseModel):
    """An HTTP error that the scripted model gives in place of a reply."""

    status: int = Field(ge=400, le=599)
    message: str = "Scripted failure"


class ScriptedReply(CamelCaseModel):
    """One answer of the model. A single call can be written in place, with `tool`, `args` and `child`."""

    text: str | None = None
    reasoning: str | None = None
    tool: str | None = None
    args: dict[str, JsonValue] = {}
    child: "list[ScriptedReply]" = []
    calls: list[ScriptedCall] = []
    error: ScriptedFailure | None = None
    delay_ms: NonNegativeInt = 0

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.args or self.child) and not self.tool:
            raise ValueError("'args' and 'child' need a 'tool'")
        if (self.text is not None or bool(self.all_calls)) == bool(self.error):
            raise ValueError("a reply needs 'text', 'tool' or 'calls', or else an 'error'")
        return self

    @property
    def all_calls(self) -> list[ScriptedCall]:
        return (
            [ScriptedCall(tool=self.tool, args=self.args, child=self.child), *self.calls] if self.tool else self.calls
        )


class ScriptedTurn(CamelCaseModel):
    """The model's replies to one prompt."""

    replies: OneOrMore[ScriptedReply]


class Script(CamelCaseModel):
    """A script file: one turn of replies for each prompt of its case."""

    model: str = Field("model", pattern=r"^[\w.-]+$")
    turns: list[ScriptedTurn]

    @property
    def model_name(self) -> str:
        """Its model's name in a job and in a trace."""
        return f"{PROVIDER}/{self.model}"


def is_scripted(model: str | None) -> bool:
    """Whether a job's or a trace's model is a script."""
    return (model or "").startswith(f"{PROVIDER}/")


def script_path(entry: CaseEntry) -> Path:
    """The path of a case's script: `NAME.script.yaml`, or `NAME.ID.script.yaml` in a file of several."""
    usual = entry.path.parent / (".".join(filter(None, [entry.path.stem, entry.member])) + SCRIPT_SUFFIX)
    return next(filter(Path.exists, map(usual.with_suffix, YAML)), usual)


def load_script(entry: CaseEntry, project: Project) -> Script:
    path = script_path(entry)
    name, turns = project.relative(path), entry.case.turns
    if not path.exists():
        remedy = f"Write the model's replies in {name}, or record without --scripted."
        raise InputError(f"{entry.name} has no script.", remedy)
    script = Document.read(path, name).parse(Script)
    if len(script.turns) != len(turns):
        cause = f"{name} has {len(script.turns)} turn(s), but its case has {len(turns)} prompt(s)."
        raise InputError(cause, "Give each prompt one entry under `turns`.")
    return script
