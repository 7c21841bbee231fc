"""Recording into a bucket."""

from pathlib import Path

import pytest

from tests.live.harness import ON_ONE_SERVER
from tests.support.bucket import SECRET
from tests.support.scripts import answers, runs, write_case
from tracestore import Store


@ON_ONE_SERVER
@pytest.mark.thorough
def test_a_case_is_recorded_into_a_bucket_and_scored_there(trace, server, record, s3):
    trace.write("evals/trace.yaml", {"store": s3.url, "profiles": {"general": {"rules": ["leaked-secret"]}}})
    write_case(trace.root, [answers()], agent="build")
    server.model.will_give(runs(f"echo {SECRET}"), answers())
    done = record(status=1)
    assert (f"Stored 1 trace in {s3.url}" in done.err, "leaked-secret" in done.out) == (True, True)
    assert Store(s3.url).sql("SELECT trim(output, chr(10)) AS said FROM tool_calls") == [
        {"said": "[REDACTED:environment]"}
    ]
    assert [path.name for path in (Path.home() / ".local/state/tracestore").glob("*/*")] == [".gitignore"]
    assert not [*trace.root.glob("*:"), *trace.root.glob("traces")]
