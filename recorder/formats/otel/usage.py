"""The tokens, tier and cost of a model call, in any dialect of spans."""

from recorder.formats.otel.spans import Span
from recorder.normalize.jsontext import as_number, as_object, object_in
from recorder.normalize.usage import add_usage, set_tier
from tracestore.model.events import Event, Json

_PREFIXES = ("gen_ai.usage.", "llm.token_count.", "llm.usage.", "ai.usage.")


def counts(span: Span) -> Json:
    """A span's usage attributes, less their prefixes."""
    return {
        key.removeprefix(prefix): value
        for key, value in span.attributes.items()
        for prefix in _PREFIXES
        if key.startswith(prefix) and as_number(value) is not None
    }


def add_span_usage(step: Event, span: Span) -> None:
    """Set a model call's token counts, tier and cost from its span.

    Before version 6, Vercel's SDK has the cache only in the provider's metadata, and Anthropic's input lacks it.
    """
    own, providers = counts(span), object_in(span.text("ai.response.providerMetadata") or "") or {}
    anthropic = as_object(providers.get("anthropic"))
    raw = as_object(anthropic.get("usage"))
    is_raw_input = "input_tokens" in raw and raw["input_tokens"] == own.get("input_tokens")
    add_usage(step, own | {"provider": providers}, cache_apart=is_raw_input or "cacheReadInputTokens" in anthropic)
    set_tier(step, span.first("openai.response.service_tier", "gen_ai.openai.response.service_tier"))
    for tier in (as_object(providers.get("openai")).get("serviceTier"), raw.get("service_tier"), raw.get("speed")):
        set_tier(step, tier)
    step.cost = as_number(span.first("llm.cost.total", "gen_ai.usage.cost", "operation.cost"))
