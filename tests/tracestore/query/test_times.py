"""The moments that `--since` and `--until` take."""

import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.examples import written
from tests.support.projects import add_greeting, use_own_rules_only
from tracestore.query.times import parse_moment

NOW = datetime(2026, 3, 10, 23, 30, tzinfo=UTC)  # the 11th in Tokyo


@pytest.mark.usefixtures("in_tokyo")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("90m", "2026-03-10T22:00"),
        ("12h", "2026-03-10T11:30"),
        ("7d", "2026-03-03T23:30"),
        ("2w", "2026-02-24T23:30"),
        ("today", "2026-03-10T15:00"),
        ("yesterday", "2026-03-09T15:00"),
        ("2026-03-01", "2026-02-28T15:00"),
        ("2026-03-01T10:00", "2026-03-01T01:00"),
        ("2026-03-01T10:00:00Z", "2026-03-01T10:00"),
        ("2026-03-01 10:00-02:00", "2026-03-01T12:00"),
    ],
)
def test_moments(tmp_path, text, expected):
    assert parse_moment(text, tmp_path, now=NOW) == datetime.fromisoformat(expected + "Z")


def test_a_git_ref_is_the_time_of_its_commit(trace, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-02-15T00:00:00Z")
    use_own_rules_only(trace)
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "One"], ["tag", "-a", "v1", "-m", "v1"]):
        subprocess.run([*git, *command], check=True)
    trace.add(written("before", started_at="2026-02-14"), written("after", started_at="2026-02-16"))
    assert (list(trace.results("--since", "v1")), list(trace.results("--until", "HEAD"))) == (["after"], ["before"])


@pytest.mark.parametrize("text", ["7x", " ", "2026-13-01", "99999999999w", "--all"])
def test_a_bad_moment_says_what_is_accepted(trace, text):
    add_greeting(trace)
    done = trace("evaluate", f"--since={text}")
    assert (done.status, "90m, 12h" in done.err) == (2, True)
