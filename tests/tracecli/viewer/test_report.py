"""What the HTML report holds. A browser opens one in `test_browser`."""

import re
import time

import pytest

from tests.support.examples import bash, forbids, user, written
from tests.support.projects import use_own_rules_only
from tracecli.viewer.data import report_data


@pytest.fixture(autouse=True)
def careful(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm "))


def included(page):
    return re.findall(r'<article>.*?<p class="muted">(\w+)', page, re.DOTALL)


def test_what_differs_from_the_baseline_comes_first(trace, monkeypatch):
    monkeypatch.setattr(report_data, "_MOST_TRACES", 2)
    trace.add(*(written(f"t{n}", bash("rm a"), started_at=f"2026-03-0{n}T12:00") for n in (1, 2, 3)))
    trace("evaluate", "--baseline", "known.json", "--update-baseline")
    trace.add(written("t1", bash("ls"), started_at="2026-03-01T12:00"))
    done = trace("evaluate", "--baseline", "known.json", "--format", "html")
    assert (done.status, included(done.out)) == (1, ["t1", "t3"])
    assert re.search(r'<a href="#t1-top">.*\n.*fail → pass', done.out)
    assert "2 of 3; <code>trace evaluate --all</code>" in done.out
    assert included(trace("evaluate", "--format", "html", "--all").out) == ["t3", "t2"]


def test_it_has_only_the_selected_traces_and_the_same_bytes_anywhere(trace, monkeypatch, request):
    trace.add(written("chosen", bash("rm a"), started_at="2026-03-01T23:30Z"), written("unchosen", bash("rm b")))
    first = trace("evaluate", "chosen", "--format", "html").out
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XYZ-9")
        time.tzset()
        assert trace("evaluate", "chosen", "--format", "html").out == first
    assert "2026-03-01 23:30" in first
    assert "unchosen" not in first
    assert str(trace.root) not in first
    nothing = trace("evaluate", "--agent", "nobody", "--allow-empty", "--format", "html")
    assert (nothing.status, "No trace was selected." in nothing.out) == (0, True)


def test_a_workflow_command_reads_the_same_and_is_not_obeyed(trace):
    trace.add(written("t", user("see\n::error::boom\n##[group] it"), bash("rm a")))
    assert "see\n&#58;:error::boom\n#&#35;[group] it" in trace("evaluate", "--format", "html").out


def test_an_inconclusive_trace_is_shown_with_its_reason(trace):
    trace.add(written("mute", user("Anyone there?")), written("fine", user("A secret plan."), bash("ls")))
    page = trace("evaluate", "--format", "html").out
    assert re.search("Inconclusive traces.*Anyone there.*empty: the agent said and did nothing", page, re.DOTALL)
    assert (included(page), "A secret plan." in page) == (["mute"], False)
