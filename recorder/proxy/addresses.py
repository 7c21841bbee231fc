"""The providers' base URLs, and the variables that let a program reach loopback."""

from collections.abc import Mapping

ANTHROPIC = "https://api.anthropic.com/v1"
OPENAI = "https://api.openai.com/v1"


def bypassing_proxies(environment: Mapping[str, str]) -> dict[str, str]:
    """The `NO_PROXY` variables with loopback added, which a proxy from the environment cannot reach."""
    hosts = ",".join(filter(None, [environment.get("NO_PROXY") or environment.get("no_proxy"), "127.0.0.1"]))
    return dict.fromkeys(("NO_PROXY", "no_proxy"), "*" if hosts.startswith("*,") else hosts)
