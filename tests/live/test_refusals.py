"""What OpenCode's errors mean to the runner. What the runner then does is tried on the fake driver."""

import pytest

from tests.live.harness import ON_ONE_SERVER
from tests.support.examples import CODE_STANDARD
from tests.support.scripts import answers, fails, reads, write_case

pytestmark = ON_ONE_SERVER

OUTAGE = [fails(503, "Overloaded")] * 6  # as often as OpenCode tries by itself


def test_an_unknown_agent_or_model_is_refused_before_the_first_prompt(trace, server, record):
    write_case(trace.root, [answers()], name="a", agent="OpenAgency")
    write_case(trace.root, [answers()], name="b", model="own/n")
    server.model.will_give()
    done = record(status=2)
    assert "has no agent 'OpenAgency'" in done.err
    assert "Did you mean 'OpenAgent'?" in done.err
    assert "does not offer the model 'own/n'.\nDid you mean 'own/m'?" in done.err
    assert "Skipped 1 case: opencode has no agent OpenAgency" in done.err
    assert "Skipped 1 case: own/n cannot be used" in done.err
    assert (server.model.requests, trace.files()) == ([], [])


@pytest.mark.thorough
def test_an_outage_is_retried_an_odd_error_is_kept_and_a_refused_key_ends_the_rest(trace, server, record):
    for name in ("first", "second", "third"):
        write_case(trace.root, [answers()], name=name)
    server.model.will_give(*OUTAGE, reads(CODE_STANDARD), fails(400, "Too odd"), fails(401, "Bad key"))
    done = record("--retries", "2", "--no-evaluators", status=2)
    assert "OpenAgent runs on own/m." in done.err
    assert done.err.count("the provider failed, so it starts again") == 1
    assert "starts again (turn 1: Overloaded" in done.err
    [(case, outcome, reason)] = trace.rows("SELECT case_path, outcome, outcome_reason FROM traces")
    assert (case, outcome, "Too odd" in reason) == ("evals/first.yaml", "error", True)
    for said in ("refused: ", "Bad key", "opencode auth login"):
        assert said in done.err
    assert ("third" in done.err, len(server.model.requests)) == (False, 9)
