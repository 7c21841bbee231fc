"""A tool call as its spans report it, in any dialect."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from recorder.formats.otel.spans import Span
from recorder.normalize.content import text_of
from recorder.normalize.jsontext import as_arguments, as_integer, loads, object_in
from tracestore.model.events import Json

ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "ai.toolCall.args", "tool_arguments", "gcp.vertex.agent.tool_call_args"),
    *("input.value", "traceloop.entity.input"),
)
RESULTS = (
    *("gen_ai.tool.call.result", "ai.toolCall.result", "tool_response", "gcp.vertex.agent.tool_response"),
    *("output.value", "traceloop.entity.output"),
)


class ToolRun(NamedTuple):
    """One run of a tool. `error` is None unless it failed."""

    name: str
    call_id: str | None
    args: Json | None
    output: str | None
    error: str | None
    exit_code: int | None = None
    is_handoff: bool = False


def tool_name(span: Span) -> str:
    named = span.text("gen_ai.tool.name", "ai.toolCall.name", "tool.name", "traceloop.entity.name")
    is_mcp = span.first("mcp.method.name")
    return named or (span.name.rpartition(" ")[2] if is_mcp else span.name.removeprefix("execute_tool "))


def tool_run(span: Span, repeats: Sequence[Span] = ()) -> ToolRun:
    """The run that `span` reports. The last of its `repeats`, as an MCP server's span is, adds what it lacks."""
    if (name := tool_name(span)).startswith("handoff to "):  # OpenAI's SDK, whose input and output are the two agents
        return ToolRun(name.replace("handoff to ", "transfer_to_"), None, {}, None, span.error, is_handoff=True)
    call_id = span.text("gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id")
    (output, is_error), exit_code = _result(span), as_integer(span.first("process.exit.code"))
    error = span.error or ("failed" if is_error or exit_code else None)
    run = ToolRun(name, call_id, _arguments(span), output, error, exit_code)
    if not repeats:
        return run
    inner = tool_run(repeats[-1])._asdict()
    return run._replace(**{key: inner[key] for key, value in run._asdict().items() if value is None})


def _arguments(span: Span) -> Json | None:
    if (given := span.first(*ARGUMENTS)) is None:
        return None
    args = as_arguments(given)
    # OpenLLMetry wraps those of an MCP call, and of a decorated function.
    if args.keys() == {"tool_name", "arguments"} and span.first("traceloop.entity.input"):
        return as_arguments(args["arguments"])
    if args.keys() == {"args", "kwargs"}:
        return as_arguments(args["kwargs"]) | ({"args": args["args"]} if args["args"] else {})
    return args


def _result(span: Span) -> tuple[str | None, bool]:
    """A span's result, and whether that says that the call failed. An MCP tool's failure need not fail the span."""
    output = span.text(*RESULTS)
    if output and output.startswith('"'):  # where every result is JSON, so is a text
        with suppress(ValueError):
            return loads(output), False
    reply = object_in(output or "") or {}
    if "content" in reply and "isError" in reply:
        return text_of(reply["content"]), reply["isError"] is True
    return output, reply.get("is_error") is True
