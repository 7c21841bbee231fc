"""What the viewer answers, and whom."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from replay.evaluation import batches
from tests.support.examples import LOGS, OPENCODE, bash, call, forbids, says, user, written
from tests.support.pages import text_of
from tests.support.projects import use_own_rules_only
from tracecli.viewer.render.examples import QUERIES

pytestmark = pytest.mark.xdist_group("viewer")


def test_only_those_with_the_token_at_a_loopback_name_are_answered(trace, serve):
    trace.add(written("private"))
    site = serve()
    url = httpx.URL(site.url())
    with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
        refused = [client.get(url.copy_with(path=path, query=None)) for path in ("/", "/trace", "/traces.csv", "/no")]
        refused += [client.get(url.copy_set_param("token", token)) for token in ("", "é", url.params["token"][:-1])]
        refused += [client.get(url, headers={"Host": host}) for host in ("example.com", "127.0.0.1.example.com", "")]
        refused += [client.get(url, headers={"Origin": origin}) for origin in ("null", "http://127.0.0.1:1")]
        assert {response.status_code for response in refused} == {403}
        assert not any("private" in each.text or url.params["token"] in each.text for each in refused)
        assert client.post(url).status_code == 405
        tunnelled = client.get(url, headers={"Host": "localhost:9", "Origin": "http://localhost:9"})
    assert "private" in tunnelled.text
    for response in (tunnelled, refused[0]):
        assert re.match("default-src 'none'.*frame-ancestors 'none'", response.headers["content-security-policy"])
        assert "unsafe" not in response.headers["content-security-policy"]
        assert (response.headers["referrer-policy"], response.headers["cache-control"]) == ("same-origin", "no-store")


def test_a_query_reaches_only_the_store_and_is_stopped_in_time(trace, serve):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.add(written("t", bash("rm a", exit=1)))
    [file], outside = trace.files(), trace.write("outside.txt", "private")
    before, site = file.read_bytes(), serve()
    for sql, complaint in {
        f"FROM read_text('{outside}')": "Permission Error",
        f"COPY (SELECT 1) TO '{file}'": "Queries can only read",
        "SELECT 1; SELECT 2": "Expected one SELECT",
        "SELECT nothing FROM traces": "Binder Error",
        "SELECT INTERVAL 100000000 YEAR": "OverflowError",
    }.items():
        response = site.get("/sql", q=sql)
        assert (response.status_code, complaint in text_of(response), "private" in response.text) == (400, True, False)
    assert file.read_bytes() == before
    assert "1 row · Download CSV rule message careful rm a" in text_of(
        site.get("/sql", q="SELECT rule, message FROM violations")
    )
    assert [title for title, sql in QUERIES.items() if site.get("/sql", q=sql).status_code != 200] == []
    endless = serve(sql_seconds=0.5).get("/sql", q="SELECT count(*) FROM range(1000000000000000)")
    assert "stopped after 0.5 s" in text_of(endless)


def test_the_pages_of_a_query_hold_each_row_once_and_its_download_has_all(trace, serve):
    site = serve()
    shuffled = "SELECT 'row' || range AS name FROM range(250) ORDER BY random()"
    pages = [site.text("/sql", q=shuffled, **({"page": page} if page > 1 else {})) for page in (1, 2, 3)]
    assert sorted(re.findall(r"row\d+", " ".join(pages))) == sorted(f"row{n}" for n in range(250))
    assert "Rows 201 to 250 of 250" in pages[2]
    many = "SELECT range AS n, '=1+1' AS formula FROM range(5001)"
    assert "Rows 1 to 100 of 5,001; the pages hold the first 5,000" in site.text("/sql", q=many)
    assert site.get("/sql.csv", q=many).text.splitlines() == ["n,formula", *(f"{n},'=1+1" for n in range(5001))]
    assert site.get("/sql.csv", q="SELECT error('late') FROM range(9)").status_code == 400
    columns = {
        (view.name, name): told
        for view in site.viewer.console.schema(site.viewer.now(), 60)
        for name, _, told in view.columns
    }
    assert [column for column, meaning in columns.items() if not meaning] == []
    assert "status varchar ok , error (a non-zero exit too), denied" in pages[0]


def test_filters_select_what_their_names_say(trace, serve):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write("evals/tidy/a.yaml", {"prompt": "Go"})
    fetch = call("WebFetch", {"url": "example"}) | {"output": "3 failed tests"}
    old = written(
        "old",
        bash('echo "100%"', output="3 \x1b[31mfailed\x1b[m\x1b[K tests"),
        fetch,
        agent="Open Agent",
        model="p/small",
        started_at="2026-03-01T12:00",
    )
    trace.store_written(old, case="evals/tidy/a.yaml", prompt_variant="terse")
    trace.add(written("new", bash("rm a"), agent="other", model="small", started_at="2026-03-09T12:00", note="=1+1"))
    site = serve()
    for filters, expected in (
        ({"since": "2026-03-05"}, ["new"]),
        ({"until": "2026-03-05"}, ["old"]),
        ({"agent": "openagent"}, ["old"]),
        ({"model": "small"}, ["new"]),
        ({"case": "tidy/*"}, ["old"]),
        ({"category": "tidy", "variant": "terse"}, ["old"]),
        ({"verdict": "fail"}, ["new"]),
        ({"rule": "careful", "agent": "openagent"}, []),
        ({"q": '"100%"'}, ["old"]),
        ({"q": "NEW"}, ["new"]),
        ({"q": "webfetch"}, ["old"]),
        ({"findings": 1}, ["new"]),
        ({"q": "careful"}, ["new"]),
        ({"case": "x" * 300}, []),
        ({"agent": "' OR true --"}, []),
        ({"sort": "violations"}, ["new", "old"]),
        ({"sort": "calls"}, ["old", "new"]),
        ({"sort": "calls", "order": "asc"}, ["new", "old"]),
    ):
        assert list(site.exported(**filters)) == expected, filters
    assert site.exported("title")["new"] == "'=1+1"
    assert "1 trace found, with 2 matching events" in site.text(q="3 failed tests")
    assert "No trace matches" in text_of(site.get(agent="nobody"))
    for path, parameters, status, complaint in (
        ("/", {"since": "soon"}, 400, "'soon' is neither a time nor a git ref"),
        ("/", {"sort": "cots"}, 400, "Did you mean 'cost'?"),
        ("/", {"page": "-1"}, 400, "Give a whole number"),
        ("/trace", {"id": "none"}, 404, "No trace's id starts with 'none'"),
        ("/trace", {}, 400, "names no trace"),
        ("/nowhere", {}, 404, "no such page"),
    ):
        response = site.get(path, **parameters)
        assert (response.status_code, complaint in text_of(response)) == (status, True), text_of(response)


def test_pass_rates_are_those_of_evaluate(trace, serve):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write("evals/a.yaml", {"prompt": "Go"})
    run = {"case": "evals/a.yaml", "run_id": "run", "asked_agent": "openagent"}
    cut_short = {"retried": True, "outcome": "error", "outcome_reason": "turn 1"}
    trace.store_written(written("first try", model="m", started_at="2026-03-01T12:00"), **run, **cut_short)
    trace.store_written(written("bad try", bash("rm a"), model="m", started_at="2026-03-01T12:01"), **run, **cut_short)
    trace.store_written(written("last try", model="m", started_at="2026-03-01T12:02"), **run, retried=False)
    trace.store_written(written("replay", model="m"), case="evals/a.yaml", replay_of="last try")
    trace.store_written(written("warm-up", says("Ready.") | {"cost": 2}, model="m"))
    [case] = trace.json("evaluate")["cases"]
    assert (case["passed"], case["traces"], case["flaky"]) == (1, 2, True)
    shown = (site := serve()).text()
    assert "1 passed, 1 failed; 2 not counted, as replays or run again; and 1 empty Pass rate 50%" in shown
    assert ("Cost $2.00" in shown, "1 empty session set aside" in shown, "warm-up" in shown) == (True, True, False)
    assert "warm-up" in site.text(empty=1)
    assert "a.yaml openagent on m 1/2" in shown


def test_pages_follow_the_store_the_rules_and_the_cases(trace, serve):
    site = serve()
    assert "No traces yet" in text_of(site.get())
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write("evals/a.yaml", {"prompt": "Go"})
    trace.add(written("a", bash("ls")), written("b", bash("rm b")))
    assert site.exported("verdict") == {"a": "pass", "b": "fail"}
    trace.add(written("a", bash("rm a")))
    trace.store_written(written("c", user("Go"), bash("ls")), case="evals/a.yaml")
    assert trace("delete", "b", "--yes").status == trace("compact").status == 0
    assert site.exported("verdict") == {"a": "fail", "c": "pass"}
    trace.write("evals/a.yaml", {"prompt": "Go", "behavior": {"mustUseTools": "read"}})
    assert site.exported("verdict") == {"a": "fail", "c": "fail"}

    for broken, complaint in (("SELEC", "syntax error"), ("SELECT nothing FROM events", "Binder Error")):
        trace.write("evals/rules/careful.sql", broken)
        for shown in (text_of(site.get()), text_of(site.get("/trace", id="a"))):
            assert re.search(f"careful.sql: .*{complaint}", shown)
            assert "pending" in shown
        assert "rm a" in shown
        assert site.exported("tool_calls") == {"a": "1", "c": "1"}
        assert site.get("/traces.csv", verdict="fail").status_code == 400
        assert re.search("1 row .* rm a", site.text("/sql", q="SELECT spelled FROM shell_commands WHERE deletes"))
        assert complaint in site.text("/sql", q="FROM verdicts")
    trace.write("evals/rules/careful.sql", forbids("never"))
    assert site.exported("verdict") == {"a": "pass", "c": "fail"}

    trace.write("traces/broken.parquet", "not Parquet")
    assert "broken.parquet is damaged" in text_of(site.get())


def test_a_small_store_is_judged_whole_and_a_broken_rule_does_not_stop_the_start(trace, serve):
    trace.write("evals/rules/outlier.sql", "/* no end")
    trace.add(*(written(f"t{n}", bash("ls")) for n in range(3)))
    site = serve()
    assert "this comment does not end" in text_of(site.get())
    outlier = "SELECT trace_id FROM traces WHERE tool_calls > 2 * (SELECT median(tool_calls) FROM traces)"
    trace.write("evals/rules/outlier.sql", outlier)
    assert set(site.exported("verdict").values()) == {"pass"}
    trace.add(written("busy", *[bash("ls")] * 3))
    assert list(site.exported(verdict="fail")) == ["busy"]


def test_scoring_that_was_killed_is_told_once_and_tried_again(trace, serve):
    trace.add(written("t", bash("ls")))
    trace.write("evals/rules/careful.sql", forbids("rm "))
    site = serve()
    site.viewer.now().scoring._process.kill()
    assert "The work was cut off" in text_of(site.get())
    assert "1 passed" in text_of(site.get())


def test_a_big_store_shows_what_there_is_while_it_is_scored(trace, serve, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 10)
    endless = "SELECT trace_id FROM traces, range(if(title = 'slow', 1000000000000000, 0)) WHERE hash(range) = 1"
    trace.write("evals/rules/slow.sql", f"/* compares_traces: false */ {endless}")
    trace.add(*(written(f"t{n:02}", note="slow" if n else "quick") for n in range(60)))
    site = serve()
    assert re.search("Scored 0 of 60 traces so far.*Page 1 of 2", text_of(site.get()))
    assert "pass quick" in text_of(site.get("/trace", id="t00"))
    assert re.findall(r"t\d\d", text_of(site.get(page=2))) == [f"t{n}" for n in range(50, 60)]
    trace.write("evals/rules/slow.sql", forbids("rm "))
    assert list(site.exported("verdict").values()) == ["pass"] * 60


def test_a_rule_that_compares_traces_sees_all_of_a_big_store_as_it_grows(trace, serve, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 1)
    use_own_rules_only(trace)
    twins = "SELECT trace_id FROM traces QUALIFY count(*) OVER (PARTITION BY title) > 1"
    trace.write("evals/rules/twins.sql", twins)
    trace.store_written(written("a", note="same"), written("b", note="other"))
    site = serve()
    assert site.exported("verdict") == {"a": "pass", "b": "pass"}
    trace.store_written(written("c", note="same"))
    assert "violates twins" in site.get("/trace", id="a").text
    assert site.exported("verdict") == {"a": "fail", "b": "pass", "c": "fail"}


def test_a_trace_is_read_apart_from_the_others_of_its_file_whatever_its_id(trace, serve):
    odd = "a\0' OR ''='"
    trace.store_written(written(odd, user("Mine.")), written("b", user("Another's.")))
    shown = serve().get("/trace", id=odd).raise_for_status().text
    assert "Mine." in shown
    assert "Another" not in shown


def test_every_event_of_real_logs_is_shown(trace, serve):
    trace("import", LOGS, *OPENCODE.iterdir())
    site = serve()
    samples = trace.rows(
        "SELECT arg_max(trace_id, (event_count, trace_id)), max(event_count) FROM events GROUP BY source"
    )
    assert len(samples) == 5
    for trace_id, events in samples:
        page = site.get("/trace", id=trace_id, all=1).text
        assert re.findall(r'id="e(\d+)"', page) == list(map(str, range(events)))
        assert not re.search(r"\bNone\b(?!\.)", page.partition("<main")[2]), trace_id


def test_the_command_serves_until_it_is_interrupted_and_leaves_nothing(trace, serve, tmp_path):
    trace.add(written("the-one", user("Hello"), says("Hello.")))
    trace.write("random.py", "raise SystemExit('a file of the project was imported')")
    (temporary := tmp_path / "t").mkdir()
    opener = trace.write(
        tmp_path / "opener", f'#!/bin/sh\necho "$1" > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/opened\n'
    )
    opener.chmod(0o755)
    before = {file: file.stat().st_mtime_ns for file in trace.root.rglob("*")}
    environment = os.environ | {"BROWSER": str(opener), "TMPDIR": str(temporary)}
    command = [Path(sys.executable).with_name("trace"), "view", "the"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as process,
        httpx.Client(trust_env=False, verify=False, timeout=60) as client,
        ExitStack() as stack,
    ):
        try:
            url = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/trace\?id=the-one&token=[\w-]{32}", url)
            assert "Hello." in client.get(url).text
            for _ in range(600):
                time.sleep(0 if (tmp_path / "opened").exists() else 0.05)
            opened = (tmp_path / "opened").read_text().strip()
            assert url.partition("token=")[2] not in opened, "other users can read a command line"
            assert (client.get(opened, follow_redirects=True).url, client.get(opened).status_code) == (url, 403)
            taken = trace("view", "--port", httpx.URL(url).port)
            assert (taken.status, "Choose another with --port" in taken.err) == (2, True)
            workers = psutil.Process(process.pid).children(recursive=True)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        stack.callback(process.kill)  # or one that does not stop would be waited for without end
        assert (process.communicate(timeout=30)[1].count("\n"), process.returncode) == (1, 0)
    assert [each for each in psutil.wait_procs(workers, 1)[1] if each.status() != psutil.STATUS_ZOMBIE] == []
    assert list(temporary.iterdir()) == []
    assert {file: file.stat().st_mtime_ns for file in trace.root.rglob("*")} == before


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["view", "nothing"], "No trace's id starts with 'nothing'"),
        (["view", "--profile", "genral"], "Did you mean 'general'?"),
        (["diff", "--output", "diff.html"], "Only scored traces come as HTML"),
    ],
)
def test_a_wrong_argument_is_refused(trace, arguments, complaint):
    done = trace(*arguments)
    assert (done.status, complaint in done.err) == (2, True)


def test_pages_mark_an_estimate_and_name_what_has_no_price(trace, serve):
    reply = says("Done.") | {"input_tokens": 100_000}
    trace.add(written("a", reply, model="claude-sonnet-4-5"), written("b", reply, model="homemade"))
    site = serve()
    assert "about $0.3000" in site.get("/trace", id="a").text
    overview = site.get().text
    assert ("~$0.3000+" in overview, "no price for homemade" in overview) == (True, True)


def test_a_store_in_a_bucket_is_browsed_searched_and_labelled(trace, s3, serve, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", s3.url)
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.add(written("a", user("Tidy up"), bash("rm old.txt")))
    site = serve()
    assert site.exported("title", q="old.txt", verdict="fail") == {"a": "Tidy up"}
    trace.add(written("b", bash("ls")))
    assert trace("compact").status == 0
    assert "Files changed 1 old.txt" in site.text("/trace", id="a")
    assert "2 rows" in site.text("/sql", q="FROM traces JOIN trace_verdicts USING (trace_id)")
    assert site.label("a", "careful", "pass").status_code == 303
    assert "precision 0%" in site.text("/review", rule="careful")
