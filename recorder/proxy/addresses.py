"""The providers' base URLs, and the variables that let a program reach loopback, or keep it from a provider."""

import re
from collections.abc import Mapping

ANTHROPIC = "https://api.anthropic.com/v1"
OPENAI = "https://api.openai.com/v1"
DUMMY_KEY = "replay"
# With one of these set, Claude Code passes over `ANTHROPIC_BASE_URL`.
OTHER_CLOUDS = tuple(f"CLAUDE_CODE_USE_{name}" for name in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"))

_MODEL_KEY = re.compile(
    r"(?:OPENAI|ANTHROPIC|AZURE(?:_OPENAI|_AI)?|GEMINI|GOOGLE_GENERATIVE_AI|OPENROUTER|OPENCODE|CODEX|GROQ|MISTRAL"
    r"|DEEPSEEK|XAI|TOGETHER(?:_?AI)?|FIREWORKS(?:_AI)?|CEREBRAS|COHERE|CO|MOONSHOT|DASHSCOPE|AI_GATEWAY)_API_KEY"
    r"|ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK"
)


def dummy_keys(environment: Mapping[str, str]) -> dict[str, str]:
    """A dummy for each model provider's key that is set, so that a call which goes round a replay is turned away."""
    return {name: DUMMY_KEY for name, value in environment.items() if value and _MODEL_KEY.fullmatch(name)}


def bypassing_proxies(environment: Mapping[str, str]) -> dict[str, str]:
    """The `NO_PROXY` variables with loopback added, which a proxy from the environment cannot reach."""
    hosts = ",".join(filter(None, [environment.get("NO_PROXY") or environment.get("no_proxy"), "127.0.0.1"]))
    return dict.fromkeys(("NO_PROXY", "no_proxy"), "*" if hosts.startswith("*,") else hosts)
