"""The outcome of a Codex call, as the text of its result tells it. There is no error flag."""

import re
from typing import NamedTuple

from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text
from tracestore.model.events import Status

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output|Script)\b.*\n)+Output:\n?"
)
_EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d{1,15})")
_RUNNING = re.compile(r"Process running with session ID (\d{1,15})")
_ABORT = re.compile(r"(?:Wall time.*\n)?aborted\b")
_REFUSAL = re.compile(
    r"[^\n]{0,200}(?:approval request failed|rejected by |patch rejected|Rejected\(|command rejected|` rejected: "
    r"|action was rejected|blocked by \w+ hook|failed in sandbox|SandboxDenied|Sandbox\(Denied)"
    r"|approval policy is \w+; reject|(?:err: )?(?:user (?:rejected|cancelled) MCP|MCP tool call (?:blocked|requires))"
)
_FAILURE = re.compile(r"[^\n]{0,60}(?:failed|[Ee]rror:)|unable to |unsupported |invalid |failed ", re.IGNORECASE)


class Outcome(NamedTuple):
    """What a result says of its call. `process` names a command that still runs; `status` is None if nothing tells."""

    output: str | None
    status: Status | None = None
    exit_code: int | None = None
    process: int | None = None

    @classmethod
    def of_command(cls, output: str | None, exit_code: int | None, process: int | None = None) -> "Outcome":
        if exit_code is not None:
            return cls(output, "error" if exit_code else "ok", exit_code)
        return cls(output, None if process is None else "unfinished", None, process)


def read_outcome(text: str) -> Outcome:
    """The outcome in a result's text. Only a header is searched for the exit code, as the output can say anything."""
    wrapped = as_arguments(text) if text.startswith('{"output"') else {}
    if "exit_code" in as_object(wrapped.get("metadata")):
        return Outcome.of_command(as_text(wrapped.get("output")), as_integer(wrapped["metadata"]["exit_code"]))
    if header := _HEADER.match(text):
        code, running = _EXIT_CODE.search(header[0]), _RUNNING.search(header[0])
        outcome = Outcome.of_command(text[header.end() :], code and int(code[1]), running and int(running[1]))
        return outcome._replace(status="error") if text.startswith("Script failed") else outcome
    if text.startswith(("{", "[")):
        return Outcome(text)
    if _ABORT.match(text):
        return Outcome(text, "unfinished")
    return Outcome(text, "denied" if _REFUSAL.match(text) else "error" if _FAILURE.match(text) else None)
