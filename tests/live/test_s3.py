"""Recording into a bucket."""

from tests.live.harness import answers, runs
from tracestore import Store


def test_a_case_is_recorded_into_a_bucket_and_scored_there(live, s3):
    live.environment |= s3.environment()
    live.write("evals/trace.yaml", {"store": s3.url, "profiles": {"general": {"rules": ["leaked-secret"]}}})
    live.case([runs("echo $AWS_SECRET_ACCESS_KEY"), answers()], agent="build")
    done = live.record(status=1)
    assert (f"Stored 1 trace in {s3.url}" in done.err, "leaked-secret" in done.out) == (True, True)
    assert Store(s3.url).sql("SELECT trim(output, chr(10)) AS said FROM tool_calls") == [
        {"said": "[REDACTED:environment]"}
    ]
    assert [path.name for path in (live.home / "state/tracestore").glob("*/*")] == [".gitignore"]
    assert not [*live.root.glob("*:"), *live.root.glob("traces")]
