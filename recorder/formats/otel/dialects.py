"""The meaning of a span's attributes, in any version of the GenAI conventions, OpenInference's and some vendors'."""

from contextlib import suppress
from typing import Literal, NamedTuple

from recorder.formats.otel.spans import Span
from recorder.normalize.content import text_of
from recorder.normalize.jsontext import as_arguments, as_integer, as_number, as_object, as_text, loads
from tracestore.model.events import Json

# A `group` only holds other spans. An `aside` is work that is no part of the conversation.
Role = Literal["model", "tool", "agent", "group", "aside", "unknown", "noise"]

_OPERATIONS: dict[Role, str] = {
    "model": "chat text_completion generate_content completion llm",
    "tool": "execute_tool tool",
    "agent": "invoke_agent agent",
    "group": "create_agent invoke_workflow chain workflow task",
    "aside": "embeddings embedding retrieval retriever rerank reranker guardrail evaluator prompt",
}
_ROLES = {operation: role for role, operations in _OPERATIONS.items() for operation in operations.split()}
_TOKENS = {
    "input_tokens": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output_tokens": ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    "cache_read_tokens": (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "gen_ai.usage.details.cache_read_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write_tokens": (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        "gen_ai.usage.details.cache_write_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
    "reasoning_tokens": (
        "gen_ai.usage.reasoning.output_tokens",
        "gen_ai.usage.details.reasoning_tokens",
        "llm.usage.reasoning_tokens",
        "llm.token_count.completion_details.reasoning",
    ),
}
_ARGUMENTS = ("gen_ai.tool.call.arguments", "tool_arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "tool_response", "gcp.vertex.agent.tool_response", "output.value")
# What the columns hold, and what each call repeats.
_NOT_KEPT = (
    *_ARGUMENTS,
    *_RESULTS,
    *("gen_ai.input.", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.completion", "gen_ai.system_instructions"),
    *("gen_ai.tool.", "gen_ai.agent.", "llm.input_messages", "llm.output_messages", "llm.tools", "tool."),
    *("llm.request.functions", "gcp.vertex.agent.llm_", "logfire.", "model_request_parameters", "events"),
    "pydantic_ai.all_messages",
)


class ToolRun(NamedTuple):
    """A tool call as its span reports it."""

    name: str
    call_id: str | None
    args: Json | None
    output: str | None
    failed: bool
    is_handoff: bool = False


def operation(span: Span) -> str | None:
    return span.text("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")


def role(span: Span) -> Role:
    # These stand in for others: one that has only begun, one that waits for approval, and ADK's sum of parallel calls.
    is_early = span.first("logfire.span_type") == "pending_span" or span.first("pydantic_ai.tool.deferral.name")
    if is_early or span.name == "execute_tool (merged)":
        return "noise"
    if named := operation(span):
        return _ROLES.get(named.lower(), "unknown")
    if span.first("gen_ai.tool.name"):
        return "tool"
    is_call = span.first("gen_ai.request.model", "gen_ai.response.model", "gen_ai.prompt.0.role")
    return "model" if is_call else "agent" if span.first("agent_name") else "noise"


def conversation(span: Span) -> str | None:
    return span.text("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id") or None


def outer_conversation(span: Span) -> str | None:
    """The id of the top-level agent's conversation, if a nested agent's span gives it."""
    outer = span.text("pydantic_ai.root_conversation_id")
    return outer if outer != conversation(span) else None


def invocation(span: Span) -> str | None:
    """The id of the agent's invocation, in the frameworks that give one. One invocation has one prompt."""
    return span.text("gen_ai.agent.call.id", "gcp.vertex.agent.invocation_id")


def approvals(span: Span) -> dict[str, bool]:
    """The approval decisions in a span, by the id of the call."""
    decisions = (told for name, told in span.events if name == "pydantic_ai.approval.decision")
    return {str(told.get("gen_ai.tool.call.id")): bool(told.get("pydantic_ai.approval.approved")) for told in decisions}


def agent(span: Span) -> str | None:
    named = span.text("gen_ai.agent.name", "agent.name", "agent_name")
    return named or (span.name if operation(span) == "AGENT" else None)


def model(span: Span) -> str | None:
    return span.text("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "model_name")


def tokens(span: Span) -> dict[str, int]:
    """A span's token counts, by column."""
    numbers = {column: as_integer(span.first(*keys)) for column, keys in _TOKENS.items()}
    return {column: number for column, number in numbers.items() if number is not None}


def cost(span: Span) -> float | None:
    return as_number(span.first("llm.cost.total", "gen_ai.usage.cost", "operation.cost"))


def tool_name(span: Span) -> str:
    named = span.text("gen_ai.tool.name", "tool.name", "traceloop.entity.name")
    return named or span.name.removeprefix("execute_tool ")


def tool_run(span: Span) -> ToolRun:
    if (name := tool_name(span)).startswith("handoff to "):  # OpenAI's SDK, whose input and output are the two agents
        return ToolRun(name.replace("handoff to ", "transfer_to_"), None, {}, None, span.error is not None, True)
    arguments, result = span.first(*_ARGUMENTS), span.first(*_RESULTS)
    output, failed = as_text(result), span.error is not None
    if output and '"isError"' in output:  # an MCP result, whose failure does not fail the span
        with suppress(ValueError):
            if "content" in (reply := as_object(loads(output))):
                output, failed = text_of(reply["content"]), failed or reply.get("isError") is True
    call_id = span.text("gen_ai.tool.call.id", "tool_call.id", "tool.id")
    return ToolRun(name, call_id, None if arguments is None else as_arguments(arguments), output, failed)


def details(span: Span) -> Json:
    """The part of a span that is kept in the `extra` column."""
    kept = {key: value for key, value in span.attributes.items() if not key.startswith(_NOT_KEPT)}
    return {"trace_id": span.trace_id, "span_id": span.id, **kept}
