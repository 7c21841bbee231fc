"""Here the project's store lies in a bucket."""

import pytest

from tests.support.examples import forbids
from tests.support.projects import use_own_rules_only


@pytest.fixture
def trace(trace, s3, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", s3.url)
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm "))
    yield trace
    assert not list(trace.root.glob("*:*")), "a URL was taken for a folder"
