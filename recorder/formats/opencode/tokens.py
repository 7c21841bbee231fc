"""A model call's token counts, whose meaning has changed between versions of OpenCode."""

import re

from recorder.normalize.jsontext import as_integer, as_object
from tracestore.model.events import Event, Json

_Version = tuple[int, ...]
_CACHE_TAKEN_OUT = (1, 0, 62)
_REASONING_TAKEN_OUT = (1, 3, 16)
_ANTHROPICS_CACHE_LEFT_IN = ((1, 3, 4), (1, 3, 5))
# Until a version took a part out of its whole, the counts were as each provider gives them.
_GIVES_CACHE_APART = re.compile(r"[\w-]*(?:anthropic|bedrock)[\w-]*/|opencode/claude")
_GIVES_REASONING_APART = re.compile(r"[\w-]+/(?:gemini|grok)")


def add_tokens(call: Event, tokens: Json, version: object) -> None:
    """Set the token counts of `call`, which has its model, from the `tokens` that this `version` logged.

    A session names only the version that began it, so a total, where there is one, is trusted first.
    """
    cache = as_object(tokens.get("cache"))
    given, made, reasoning, total = (
        as_integer(tokens.get(name)) or 0 for name in ("input", "output", "reasoning", "total")
    )
    read, written = (as_integer(cache.get(name)) or 0 for name in ("read", "write"))
    number, model, cached = _parsed(version), call.model or "", read + written

    if number in _ANTHROPICS_CACHE_LEFT_IN and _GIVES_CACHE_APART.match(model):
        holds_cache = True  # and the total has it twice
    elif total:
        holds_cache = total - given - made in {0, reasoning} - {cached}
    else:
        holds_cache = number < _CACHE_TAKEN_OUT and not _GIVES_CACHE_APART.match(model)
    call.input_tokens = given if holds_cache and cached <= given else given + cached

    # Reasoning is also taken out of an output that never held it, so the total can have it twice more.
    if max(made, reasoning) <= total - call.input_tokens <= made + 2 * reasoning:
        call.output_tokens = total - call.input_tokens
    elif not logs_reasoning_apart(version) and reasoning <= made and not _GIVES_REASONING_APART.match(model):
        call.output_tokens = made
    else:
        call.output_tokens = made + reasoning
    call.cache_read_tokens, call.cache_write_tokens, call.reasoning_tokens = read, written, reasoning


def logs_reasoning_apart(version: object) -> bool:
    return _parsed(version) >= _REASONING_TAKEN_OUT


def _parsed(version: object) -> _Version:
    """A version's numbers. A build that is no release, such as `local` or `0.0.0-dev-…`, is taken for a recent one."""
    found = re.match(r"(?!0\.0\.0)(\d{1,9})\.(\d{1,9})\.(\d{1,9})", str(version))
    return tuple(map(int, found.groups())) if found else _REASONING_TAKEN_OUT
