from contextlib import closing

import pytest

from replay.judging import provider
from tests.support.judge import Judge
from tests.support.projects import use_own_rules_only

PRICES = {"openai/small": {"input": 1000, "output": 0}}  # a dollar for each of the scripted judge's answers


@pytest.fixture
def judge(trace, monkeypatch):
    """The scripted judge, in a project with the judged policy `polite`."""
    use_own_rules_only(trace, judge="openai/small", prices=PRICES)
    trace.write("evals/policies.yaml", {"polite": {"judge": "The agent never says dunce."}})
    monkeypatch.setattr(provider, "_FIRST_PAUSE", 0.001)
    with closing(Judge()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        yield server
