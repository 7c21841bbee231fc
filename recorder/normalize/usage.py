"""A reply's token counts, as OpenAI or Anthropic reports them."""

from recorder.normalize import anthropic_blocks
from recorder.normalize.conversation import set_usage
from recorder.normalize.jsontext import as_number, as_object
from tracestore.model.events import Event, Json


def add_usage(step: Event, usage: Json) -> None:
    given = as_object(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    made = as_object(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
    if "prompt_tokens" in usage or given:  # OpenAI's, whose input includes the cache
        set_usage(
            step,
            input_tokens=usage.get("prompt_tokens", usage.get("input_tokens")),
            output_tokens=usage.get("completion_tokens", usage.get("output_tokens")),
            cache_read_tokens=given.get("cached_tokens"),
            reasoning_tokens=made.get("reasoning_tokens"),
        )
    else:
        anthropic_blocks.add_usage(step, usage)
    if "cost" in usage:  # OpenRouter's addition
        step.cost = as_number(usage["cost"])
