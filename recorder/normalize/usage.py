"""A model call's token counts, under whatever names a provider or a convention gives them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from recorder.normalize.content import objects
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_integer, as_number, as_text
from tracestore.model.events import Event, Json

# Each is matched against a count's whole path in snake case. The first that fits decides, and None is no count of ours.
_MEANINGS = [
    (meaning, re.compile(pattern))
    for meaning, pattern in (
        (None, r"cost|(?:^|_)(?:un|no_|non_)cache|cache_miss|audio|image|video|text_tokens|(?:^|_)5_?m"),
        ("cache_write_1h_tokens", r"cache_(?:creation|write).*1_?h"),
        ("cache_write_tokens", r"cache_(?:creation|write)"),
        ("cache_read_tokens", r"cache_(?:read|hit)|cached"),
        ("reasoning_tokens", r"reasoning|thinking|thoughts"),
        ("input_tokens", r"^(?:input|prompt)(?:_tokens|_token_count)?$"),
        ("output_tokens", r"^(?:output|completion|candidates)(?:_tokens|_token_count)?$"),
        ("total", r"^total(?:_tokens|_token_count)?$"),
    )
]
_STANDARD_TIERS = (None, "", "standard", "default", "auto")


def add_usage(step: Event, usage: Json, *, cache_apart: bool = False) -> None:
    """Set a model call's token counts from `usage`, whose keys may be nested, dotted or in camel case.

    The columns count the cache as input and reasoning as output. `cache_apart` is for a source that is known to leave
    the cache out of its input; of any other, that is taken from the total, or from a part that exceeds its whole.
    """
    counts: dict[str, int] = {}
    for meaning, count in _counts(usage, ""):
        counts[meaning] = max(count, counts.get(meaning, 0))
    total, given, made = counts.pop("total", None), counts.get("input_tokens"), counts.get("output_tokens")
    cached = counts.get("cache_read_tokens", 0) + counts.get("cache_write_tokens", 0)
    reasoning = counts.get("reasoning_tokens", 0)
    uncounted = total and total - (given or 0) - (made or 0)
    if cached and (cache_apart or cached > (given or 0) or uncounted in (cached, cached + reasoning)):
        counts["input_tokens"] = (given or 0) + cached
    if reasoning and (reasoning > (made or 0) or uncounted in (reasoning, cached + reasoning)):
        counts["output_tokens"] = (made or 0) + reasoning
    for column, count in counts.items():  # a count that is given twice keeps the larger, as early ones are partial
        setattr(step, column, max(count, getattr(step, column) or 0))


def add_api_usage(conversation: Conversation, usage: Json) -> None:
    """Give the model call under way the `usage` of its reply in OpenAI's or Anthropic's API.

    Anthropic's totals leave out a compaction, an advisor and a model that declined. Each is a call of its own, since it
    has its own price.
    """
    if not usage or not (step := conversation.step):
        return
    add_usage(step, usage, cache_apart=not usage.keys() & {"prompt_tokens", "input_tokens_details"})
    set_tier(step, usage.get("service_tier"))
    set_tier(step, usage.get("speed"))
    if "cost" in usage:  # OpenRouter's addition
        step.cost = as_number(usage["cost"])
    iterations = objects(usage.get("iterations"))
    fallback = next((each.get("model") for each in iterations if each.get("type") == "fallback_message"), None)
    for number, each in enumerate(iterations):
        declined = fallback and each.get("model") not in (None, fallback)
        if declined or each.get("type") not in ("message", "fallback_message"):
            add_usage(conversation.side_step(number, as_text(each.get("model"))), each, cache_apart=True)


def set_tier(step: Event, tier: object) -> None:
    """Note a model call's tier of service, unless it is the standard one."""
    if tier not in _STANDARD_TIERS:
        step.service_tier = as_text(tier)


def _counts(usage: Json, prefix: str) -> Iterator[tuple[str, int]]:
    for name, value in usage.items():
        if isinstance(value, dict):
            yield from _counts(value, f"{prefix}{name}_")
        elif (meaning := _meaning(prefix + name)) and (count := as_integer(value)) is not None and count >= 0:
            yield meaning, count


@lru_cache(1024)
def _meaning(path: str) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|[.-]", "_", path).lower()
    return next((meaning for meaning, pattern in _MEANINGS if pattern.search(words)), None)
