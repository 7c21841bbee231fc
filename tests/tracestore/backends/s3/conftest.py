"""Here the project's store lies in a bucket."""

import pytest

from tests.support.examples import OWN_RULES_ONLY, forbids


@pytest.fixture
def trace(trace, s3, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", s3.url)
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/careful.sql", forbids("rm "))
    yield trace
    assert not list(trace.root.glob("*:*")), "a URL was taken for a folder"
