"""A small project for the tests of labels and of what uses them."""

import pytest

from tests.support.examples import OWN_RULES_ONLY, bash, forbids, written
from tests.support.projects import prepared_once


@prepared_once
def _prepare(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    commands = {"caught": "rm a", "caught too": "rm b", "alarm": "format", "missed": "unlink a", "clear": "ls"}
    trace.store_written(*(written(name, bash(line)) for name, line in commands.items()))


@pytest.fixture
def labelled(trace):
    """Five traces, and a rule that is wrong about two of them."""
    _prepare(trace)
    return trace
