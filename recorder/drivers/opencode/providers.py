"""What OpenCode says of its providers: where they are, and what a replay needs to know of a model."""

import os
import re

from recorder.normalize.jsontext import as_object
from recorder.proxy.addresses import ANTHROPIC, OPENAI
from tracestore.model.events import Json

# Where OpenCode names no URL, the provider's SDK has its own.
_DEFAULT_URLS = {
    "@ai-sdk/anthropic": "${ANTHROPIC_BASE_URL:-" + ANTHROPIC + "}",
    "@ai-sdk/openai": "${OPENAI_BASE_URL:-" + OPENAI + "}",
    "@ai-sdk/cerebras": "https://api.cerebras.ai/v1",
    "@ai-sdk/groq": "https://api.groq.com/openai/v1",
    "@ai-sdk/mistral": "https://api.mistral.ai/v1",
    "@ai-sdk/togetherai": "https://api.together.xyz/v1",
    "@ai-sdk/xai": "https://api.x.ai/v1",
}
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_CAPABILITIES = {
    "temperature": "temperature",
    "reasoning": "reasoning",
    "attachment": "attachment",
    "toolcall": "tool_call",
}


def base_url(provider: Json, model: Json) -> str | None:
    """Return the URL at which a model is served, or None if only the provider's SDK knows it."""
    api = as_object(model.get("api"))
    url = (
        as_object(provider.get("options")).get("baseURL") or api.get("url") or _DEFAULT_URLS.get(api.get("npm", ""), "")
    )
    url = _VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2] or found[0], url)
    return url if url.startswith(("http://", "https://")) and "${" not in url else None


def definition(model: Json) -> Json:
    """Return the model as configuration, for an OpenCode that lacks it. Options and headers, with keys, stay out."""
    api, able, cost = (as_object(model.get(name)) for name in ("api", "capabilities", "cost"))
    cached = {f"cache_{use}": price for use, price in as_object(cost.get("cache")).items()}
    defined = {
        "id": api.get("id"),
        "provider": {"npm": api.get("npm")},
        **{name: model.get(name) for name in ("name", "family", "release_date", "limit")},
        **{ours: able.get(theirs) for theirs, ours in _CAPABILITIES.items()},
        "interleaved": able.get("interleaved") or None,
        "modalities": {
            way: [kind for kind, can in as_object(able.get(way)).items() if can] for way in ("input", "output")
        },
        "cost": {"input": cost.get("input", 0), "output": cost.get("output", 0), **cached},
    }
    return {name: value for name, value in defined.items() if value not in (None, "")}
