"""`trace redact`, and the redaction of exports."""

import io
import shutil
import sys

import pytest
from standin import Says

from tests.support.examples import OWN_RULES_ONLY, bash, forbids, says, user, write, written
from tests.support.projects import prepared_once
from tests.support.stores import on_disk
from tests.support.traffic import recording, replaying
from tracestore.model.arrow import from_rows
from tracestore.query.reader import read
from tracestore.write import parquet

LICENCE = "ACME-12345678"


@pytest.fixture(autouse=True)
@prepared_once
def _stored(trace):
    steps = user(f"Use {LICENCE}"), bash(f"rm {LICENCE}", output=LICENCE), write(f"{LICENCE}.txt"), says("Done.")
    trace.add(written("clean"), written("typed", *steps), written("titled", note=LICENCE))
    with recording(Says(f"It is {LICENCE}, as you know.")) as agent:
        agent.ask(f"Is it {LICENCE}?", stream=True)
    trace.store_parsed([agent.trace])
    trace.write("evals/rules/careful.sql", forbids("rm"))
    trace.write("evals/trace.yaml", OWN_RULES_ONLY | {"redact": ["ACME-[0-9]{8}"]})


def leaks(store):
    """Whether any column has the secret, or a part that a stream would have sent by itself."""
    return "345678" in on_disk(store)


def test_every_column_and_cassette_is_redacted_once_and_the_rest_is_as_it_was(trace, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 1)
    rest = "SELECT * EXCLUDE (file_id) FROM events WHERE trace_id = 'clean'"
    before = trace.rows(rest)
    assert (trace.json("redact", "--dry-run")["traces"].keys(), leaks(trace.store)) == (
        {"typed", "titled", "recorded"},
        True,
    )
    assert "in 3 traces" in trace("redact").out
    assert (leaks(trace.store), trace.rows(rest), trace("verify").status) == (False, before, 0)
    assert trace.rows("SELECT spelled FROM shell_commands") == [("rm [REDACTED:custom]",)]
    files = trace.files()
    assert ("Nothing more" in trace("redact").out, trace.files()) == (True, files)
    with read(trace.store) as snapshot, replaying(from_rows(snapshot.events_of("recorded"))) as agent:
        assert agent.ask("Is it [REDACTED:custom]?", stream=True).status_code == 200


def test_a_merge_does_not_bring_the_secret_back(trace):
    shutil.copytree(trace.store, "branch")
    trace("redact")
    shutil.copytree("branch", trace.store, dirs_exist_ok=True)
    assert LICENCE not in str(trace.rows("FROM events"))
    trace("redact")
    assert not leaks(trace.store)


def test_a_person_is_asked_first(trace, monkeypatch):
    terminal = io.StringIO("n\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    assert (trace("redact").status, leaks(trace.store)) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        ["export"],
        ["export", "--as", "written"],
        ["export", "recorded", "--as", "vcr"],
        ["rules", "capture", "typed", "careful"],
        ["evaluate", "--rule", "careful", "--format", "html", "--all"],
    ],
)
def test_every_export_is_redacted(trace, command):
    done = trace(*command)
    text = done.out + "".join(file.read_text() for file in trace.root.glob("evals/rules/*.yaml"))
    assert ("REDACTED:custom" in text, "345678" in text) == (True, False), done.err


def test_a_copy_is_redacted_and_mends_an_earlier_copy(trace):
    shutil.copytree(trace.store, "other")
    counts = trace.json("export", "--to", "other")
    assert (counts["updated"], counts["unchanged"], leaks("other"), leaks(trace.store)) == (3, 1, False, True)
    assert trace.json("export", "--to", "other")["unchanged"] == 4
