"""The meaning of a span's attributes, in any version of the GenAI conventions, OpenInference's and some vendors'."""

import re
from typing import Literal

from recorder.formats.otel.spans import Span
from recorder.formats.otel.tools import ARGUMENTS, RESULTS
from tracestore.model.events import Json

# A `group` only holds other spans. An `aside` is work that is no part of the conversation.
# An `unread` span names no operation, but seems to hold a tool call or tokens.
Role = Literal["model", "tool", "agent", "group", "aside", "unknown", "unread", "noise"]

# Vercel's operations, such as `ai.generateText.doGenerate`, are listed by their last word.
_OPERATIONS: dict[Role, str] = {
    "model": "chat text_completion generate_content completion llm llm_request dogenerate dostream",
    "tool": "execute_tool tool toolcall",
    "agent": "invoke_agent agent generatetext streamtext generateobject streamobject stream",
    "group": "create_agent invoke_workflow plan agent_step chain workflow task execute_task",
    "aside": "embeddings embedding embed embedmany doembed retrieval retriever vector_db_retrieve rerank reranker "
    "dorerank guardrail evaluator prompt fetch_response generatespeech transcribe streamtranscribe",
}
_ROLES = {operation: role for role, operations in _OPERATIONS.items() for operation in operations.split()}
_OPERATION_KEYS = (
    *("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind"),
    "ai.operationId",
)
_CONVERSATION_KEYS = (
    *("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id"),
    *("ai.telemetry.metadata.sessionId", "ai.settings.context.sessionId"),
    "traceloop.association.properties.session_id",
)
_MODEL_KEYS = (
    *("gen_ai.response.model", "llm.response.model_name", "gen_ai.request.model", "llm.model_name"),
    *("llm.request.model_name", "ai.model.id", "model_name"),
)
_TELLING_KEY = re.compile(
    r"tool[._]?(?:name|call|use)|(?:input|output|prompt|completion|total)[._]?tokens|token_?(?:count|usage)|usage_details",
    re.IGNORECASE,
)
# Request headers can hold a key, and vectors are large.
_NEVER_KEPT = re.compile(r"ai\.request\.headers\.|ai\.embeddings?$|.*\.vector$")
# What the columns hold, and what each call repeats.
_NOT_KEPT = (
    *ARGUMENTS,
    *RESULTS,
    *("gen_ai.input.", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.completion", "gen_ai.system_instructions"),
    *("gen_ai.tool.", "gen_ai.agent.", "llm.input_messages", "llm.output_messages", "llm.tools", "tool."),
    *("llm.request.functions", "gcp.vertex.agent.llm_", "logfire.", "model_request_parameters", "events"),
    *("pydantic_ai.all_messages", "ai.prompt", "ai.schema", "ai.toolCall.", "ai.response.toolCalls"),
    *("ai.response.text", "ai.response.object", "ai.response.reasoning"),
)


def operation(span: Span) -> str | None:
    return span.text(*_OPERATION_KEYS)


def label(span: Span) -> str | None:
    """What a span is called in a report: its operation, or else the attribute that tells of a tool call or tokens."""
    return operation(span) or next(filter(_TELLING_KEY.search, span.attributes), None)


def role(span: Span) -> Role:
    # These stand in for others: one that has only begun, one that waits for approval, and ADK's sum of parallel calls.
    is_early = span.first("logfire.span_type") == "pending_span" or span.first("pydantic_ai.tool.deferral.name")
    if is_early or span.name == "execute_tool (merged)":
        return "noise"
    if named := operation(span):
        return _ROLES.get(named.lower().rpartition(".")[2], "unknown")
    if span.first("gen_ai.tool.name") or span.first("mcp.method.name") == "tools/call":
        return "tool"
    if span.first("gen_ai.request.model", "gen_ai.response.model", "gen_ai.prompt.0.role"):
        return "model"
    return "agent" if span.first("agent_name") else "unread" if label(span) else "noise"


def conversation(span: Span) -> str | None:
    return span.text(*_CONVERSATION_KEYS) or None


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
    named = span.text("gen_ai.agent.name", "agent.name", "agent_name", "ai.telemetry.functionId")
    return named or (span.name if operation(span) == "AGENT" else None)


def model(span: Span) -> str | None:
    return span.text(*_MODEL_KEYS)


def storable(span: Span) -> Json:
    """The attributes of a span that may be stored."""
    return {key: value for key, value in span.attributes.items() if not _NEVER_KEPT.match(key)}


def details(span: Span) -> Json:
    """The part of a span that is kept in the `extra` column."""
    kept = {key: value for key, value in storable(span).items() if not key.startswith(_NOT_KEPT)}
    return {"trace_id": span.trace_id, "span_id": span.id, **kept}
