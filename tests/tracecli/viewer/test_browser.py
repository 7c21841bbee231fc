"""The main paths, in headless Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

from replay.evaluation import batches
from tests.support.examples import bash, call, forbids, says, user, written
from tests.support.pages import rows
from tests.support.projects import use_own_rules_only

pytestmark = pytest.mark.xdist_group("browser")

expect.set_options(timeout=30_000)

CITES_THE_PROMPT = """/*
description: Nothing is removed.
*/
SELECT trace_id, seq, format('ran {} at #{}, against #0', quoted(args ->> 'command'), seq) AS message
FROM tool_calls WHERE contains(args, 'rm ')"""


def listed(page):
    return sorted(re.search("id=([^&]+)", a.get_attribute("href"))[1] for a in page.locator("#traces .name > a").all())


def test_the_overview_leads_to_the_traces_behind_its_figures(trace, serve, page):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write("evals/tidy/a.yaml", {"prompt": "Go", "category": "chores"})
    reply = says("Done.") | {"cost": 0.25}
    trace.store_written(
        written(
            "kept",
            bash("ls", output="line\n" * 500 + "the Needle"),
            reply,
            agent="alpha",
            model="m1",
            started_at="2026-03-01T12:00",
        ),
        written("lost", bash("rm a"), reply, agent="alpha", model="m1", started_at="2026-03-20T12:00"),
        written("other", bash("ls"), reply, agent="beta", model="m2", started_at="2026-03-20T12:00"),
        case="evals/tidy/a.yaml",
        run_id="run",
    )
    trace.add(written("undated", bash("rm b"), agent="beta"))
    page.goto(serve().url())
    assert page.locator(".tiles dt + dd").all_inner_texts()[:4] == ["4", "50%", "2", "$0.7500"]
    assert rows(page, "#rules") == ["careful 2 of 4 2"]
    assert rows(page, "#cases") == ["tidy/a.yaml 1/2 1/1"]
    assert rows(page, "#flaky") == ["tidy/a.yaml alpha on m1 1/2"]
    page.get_by_role("link", name="Started").click()
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Started")
    expect(page.locator("#traces tbody tr").first).to_contain_text("kept")
    page.get_by_role("link", name="by model").click()
    expect(page.locator("#cases thead th")).to_have_text(["Case", "m1", "m2"])

    page.locator("#time .chart").first.locator("a").last.click()
    expect(page).to_have_url(re.compile("since=2026-03-2"))
    assert listed(page) == ["lost", "other"]
    page.go_back()
    page.locator("#rules").get_by_role("link", name="careful").click()
    expect(page).to_have_url(re.compile("rule=careful"))
    assert listed(page) == ["lost", "undated"]
    page.get_by_label("Category").select_option("chores")
    page.get_by_role("button", name="Apply").click()
    expect(page).to_have_url(re.compile(r"/\?category=chores&rule=careful&sort=started&order=asc&by=model&token="))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    [row] = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["trace_id"], row["verdict"], row["violated_rules"], row["cost"]) == ("lost", "fail", "careful", "0.25")

    page.go_back()
    expect(page.get_by_label("Category")).to_have_value("")
    page.get_by_role("link", name="Clear").click()
    page.wait_for_url(re.compile(r"/\?token="))
    page.keyboard.press("/")
    page.keyboard.type("needle\n")
    expect(page.locator(".snippet mark")).to_have_text("Needle")
    page.locator("#traces .name > a").click()
    expect(page.locator(".event:target mark")).to_be_in_viewport()


def test_a_trace_shows_what_was_done_and_why_a_rule_objected(trace, serve, page):
    trace.write("evals/rules/careful.sql", CITES_THE_PROMPT)
    edit = call("edit", {"filePath": "a.py", "oldString": "same\nold\n", "newString": "same\nnew\n"})
    inner = call("task", {"subagent_type": "inner"}, child=[bash("rm 'issue #1'", output="gone")])
    steps = [user("Remove nothing."), edit, user("Go on."), call("task", {"subagent_type": "outer"}, child=[inner])]
    trace.add(written("it's mine", *steps, says("Done.")))
    page.goto(serve().url("/trace", id="it's"))
    assert page.locator(".turn > h2").all_text_contents() == ["Turn 1", "Turn 2"]
    expect(page.locator(".turn > .event").last).to_contain_text("Done.")
    assert page.locator(".time-bar > span").all_inner_texts() == ["person", "model", "tools", "subagents", "violations"]

    expect(page.locator(".diff")).to_be_hidden()
    page.locator(".gist", has_text="a.py").click()
    assert [page.locator(f".diff {tag}").all_inner_texts() for tag in ("span", "del", "ins")] == [
        ["same"],
        ["old"],
        ["new"],
    ]

    violation = page.locator(".subagent .subagent .event:has-text('rm ') + .violation")
    assert violation.locator(".text a").all_inner_texts()[1:] == ["#0"], "the quoted #1 is no event"
    expect(violation.locator(".evidence")).to_contain_text("Remove nothing.")
    violation.locator(".evidence a").click()
    expect(page.locator(".event:target")).to_contain_text("Remove nothing.")

    violation.locator("summary").click()
    expect(violation).to_contain_text("Nothing is removed.")
    violation.get_by_label("Note").fill("only a test file")
    violation.get_by_role("button", name="Wrong").click()
    expect(page.locator(".rule .label")).to_have_text("labelled pass: only a test file The rule disagrees.")
    expect(page.locator(".violation:focus")).to_be_in_viewport()


def test_findings_are_reviewed_with_one_key_each(trace, serve, page):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    lines = {"a": "rm a", "b": "rm b", "c": "rm c", "d": "shred d"}
    filler = [bash("echo far away"), *[bash("ls")] * 9]
    trace.store_written(*(written(name, user(f"Task {name}"), *filler, bash(line)) for name, line in lines.items()))
    page.goto(serve().url("/review"))
    page.get_by_role("link", name="careful").click()

    def press(key, then):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator("main")).to_contain_text(then)

    expect(page.locator(".timeline")).to_contain_text(re.compile(r"Task a.*5 events left out.*rm a", re.DOTALL))
    press("r", "rm b")
    page.go_back()
    expect(page.locator(".bar")).to_contain_text(re.compile("Task a.*labelled violate", re.DOTALL))
    page.get_by_role("button", name="Remove the label").click()
    expect(page.locator(".bar")).to_contain_text("Task b")

    # A note that is begun while the answer is on its way holds the page.
    page.wait_for_load_state()
    page.route("**/label?*", lambda route: (page.keyboard.type("twrong: r & w <b>"), route.continue_()), times=1)
    press("w", "The answer is saved, but not what you are typing")
    page.keyboard.press("Enter")
    press("w", "rm c")
    press("r", "rm a")
    expect(page.locator("#standing")).to_contain_text("2 of 3 reviewed · precision 50% 1 of 2 right")

    trace("label", "a", "careful", "pass", "--note", "From the shell.")
    page.get_by_label("Note").fill("Mine.")
    page.get_by_role("button", name="Right").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Nothing was saved.*labelled pass: From the shell."))
    page.complaints.clear()
    press("r", "All are reviewed")

    page.get_by_role("link", name="Look for misses").click()
    expect(page.locator(".timeline")).to_contain_text(re.compile("echo far away.*shred d", re.DOTALL))
    press("w", "1 missed")
    assert [(each["trace_id"], each["label"], each["note"]) for each in trace.json("label")] == [
        ("a", "violate", "Mine."),
        ("b", "pass", "wrong: r & w <b>"),
        ("c", "violate", ""),
        ("d", "violate", ""),
    ]


def test_a_long_trace_is_summed_up_filtered_and_searched(trace, serve, page):
    edit = {"filePath": "src/a.py", "oldString": "x", "newString": "y"}
    steps = [user("Mend it."), call("edit", edit), bash("grep -q z a.py", exit=1), *[bash("ls")] * 200]
    steps += [call("edit", edit | {"filePath": "refused.py"}, status="denied"), {"kind": "interruption"}]
    steps += [user("Not that one."), bash("sed -i s/y/z/ src/a.py && rm old.txt"), bash("make test", exit=2)]
    steps += [call("task", {"subagent_type": "scout", "description": "Look around"}, child=[bash("pwd")])]
    steps += [bash("cat log", output="noise\n" * 999 + "the \x1b[1mNeedle\x1b[0m is here"), says("It is **done**.")]
    trace.add(written("long", *steps))
    page.goto(serve().url("/trace", id="long"))
    assert [" ".join(text.split()) for text in page.locator(".glance section").all_inner_texts()] == [
        "Turns 2 1 Mend it. 203 calls 2 Not that one. 5 calls",
        "Files changed 2 a.py src shell · \N{MULTIPLICATION SIGN}2 old.txt deleted · shell",
        "Failed commands 1 make test exit 2",
        "Friction 1 Not that one. interruption",
        "Subagents 1 Look around scout · 1 call",
    ]
    page.locator("#failures a").click()
    expect(page.locator(".event:target")).to_contain_text("make test")
    expect(page.locator(".markdown strong")).to_have_text("done")
    page.locator("#files a").first.click()
    expect(page.locator(".event .gist")).to_have_text(["src/a.py", "sed -i s/y/z/ src/a.py && rm old.txt"])
    page.locator(".chips").get_by_role("link", name="All", exact=True).click()
    expect(page.locator(".event")).to_have_count(200)
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("the needle\n")
    expect(page.get_by_role("status")).to_have_text("1 event with “the needle”.")
    expect(page.locator(".event mark")).to_have_text("the Needle")
    page.locator(".seq").click()
    expect(page.locator(".event:target + .event")).to_contain_text("It is done.")


def test_results_come_in_while_the_reader_scrolls(trace, serve, page, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 10)
    trace.write("evals/rules/slow.sql", "SELECT trace_id FROM traces, range(1000000000000000) WHERE hash(range) = 1")
    trace.store_written(*(written(f"t{n:02}") for n in range(30)))
    page.goto(serve().url())
    expect(page.get_by_role("status")).to_contain_text("Scored 0 of 30")
    page.get_by_label("Search").fill("half a wor")
    page.mouse.wheel(0, 600)
    trace.write("evals/rules/slow.sql", forbids("rm "))
    expect(page.locator("#traces .badge.pass")).to_have_count(30)
    assert (page.get_by_label("Search").input_value(), page.evaluate("scrollY") > 0) == ("half a wor", True)


def test_keys_and_links_reach_every_page_of_a_long_trace(trace, serve, page):
    trace.write("evals/rules/careful.sql", CITES_THE_PROMPT)
    steps = (bash(f"rm {n}" if n in (3, 9, 440) else f"echo {n}", output="x" * 5000 * (n == 300)) for n in range(450))
    trace.add(written("long", user("Remove nothing."), *steps))
    page.goto(serve().url("/trace", id="long"))
    assert page.locator(".event").count() == 200

    for key, number in zip("nnnpp", (3, 9, 440, 9, 3), strict=True):
        page.keyboard.press(key)
        expect(page.locator(".violation:focus")).to_contain_text(f'"rm {number}"')
        expect(page.locator(".violation:focus")).to_be_in_viewport()

    for key, number in zip("nnp", (9, 440, 9), strict=True):  # the last is cited from another page
        page.locator(".violation:focus .evidence a").click()
        expect(page.locator(".event:target")).to_contain_text("Remove nothing.")
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator(".violation:focus")).to_contain_text(f'"rm {number}"')

    page.get_by_role("link", name="Next").first.click()
    page.wait_for_url(re.compile("page=2"))
    page.keyboard.press("e")
    page.locator(".seq").nth(5).click()
    expect(page).to_have_url(re.compile(r"at=(\d+)&.*#e\1$"))
    event = page.locator(".event", has_text="echo 300")
    assert 0 < event.locator("pre").inner_text().count("x") < 5000
    page.goto(page.evaluate("link => link.href", event.locator(".seq").element_handle()))
    expect(page.locator(".event:target pre")).to_have_text("x" * 5000)
    page.keyboard.press("p")
    expect(page.locator(".violation:focus")).to_contain_text('"rm 9"')


def test_an_edited_rule_shows_on_the_next_reload(trace, serve, page):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.add(
        written("alarm", bash("ls"), bash("format")),
        written("true", bash("rm a")),
        written("both", user("Wipe it"), bash("rm formats")),
    )
    site = serve()
    page.goto(site.url("/diff"))
    expect(page.get_by_text("Nothing is committed yet")).to_be_visible()
    trace.commit()
    page.reload()
    expect(page.get_by_text("No verdict flips")).to_be_visible()

    trace.write("evals/rules/careful.sql", forbids("format", "severity: warning"))
    trace("label", "true", "careful", "violate")
    trace("label", "both", "careful", "pass")
    page.reload()
    regressed, undecided = rows(page, "#flips")
    assert re.fullmatch(
        r"regressed careful violate → pass true labelled violate was #\d error careful: rm a", regressed
    )
    assert undecided.startswith("undecided careful pass → violate alarm now")
    assert rows(page, "#unmet") == ["careful violate Wipe it both labelled pass"]
    revised = "severity Wipe it both was #1 error careful: rm formats now #1 warning careful: rm formats"
    assert rows(page, "#revisions") == [revised]
    page.get_by_role("link", name="alarm").click()
    expect(page.locator(".event:target + .violation")).to_contain_text("format")


def test_a_query_runs_and_links_to_its_events(trace, serve, page):
    trace.add(written("t", *(bash(f"echo {n}") for n in range(120))))
    page.goto(serve().url("/sql"))
    page.get_by_role("link", name="Which tools fail most?").click()
    expect(page.locator(".rows td")).to_have_text(["bash", "120", "0"])
    page.locator(".view summary", has_text="violations").click()
    expect(page.locator(".view[open] dt").first).to_have_text("trace_id")

    page.get_by_role("textbox").fill("SELECT trace_id, seq\nFROM tool_calls ORDER BY seq")
    page.keyboard.press("Control+Enter")
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator(".pager").first).to_contain_text("Rows 101 to 120 of 120")
    page.locator(".rows a").last.click()
    expect(page.locator(".event:target")).to_contain_text("echo 119")


def test_script_in_a_trace_stays_text(trace, serve, page, tmp_path):
    hostile = "\"'></pre></textarea></title></svg><script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}\u202e"
    trace.commit()
    trace.write("evals/rules/echo.sql", "SELECT trace_id, seq, text AS message, text AS type FROM messages")
    steps = [user(hostile), call(hostile, {hostile: hostile}, output=hostile), bash(hostile)]
    steps += [call("edit", {"filePath": hostile, "oldString": "", "newString": hostile})]
    steps += [call("task", {"subagent_type": hostile}, child=[says(hostile)])]
    facts = dict.fromkeys(("case_path", "prompt_variant", "outcome_reason"), hostile)
    trace.store_written(written(f"a{hostile}", *steps, agent=hostile, model=hostile, note=hostile))
    trace.store_written(written("b", *steps, agent=hostile, started_at="2026-03-01T12:00"), **facts)
    trace("label", "a", "echo", "pass", "--note", hostile)
    assert trace("evaluate", "--output", tmp_path / "report.html").status == 1
    site = serve()
    addresses = [site.url(), site.url(q=hostile, by="model"), site.url(agent=hostile), site.url("/diff")]
    addresses += [site.url("/trace", id="a", q="script", all=1), site.url("/trace", id="b")]
    addresses += [site.url("/trace", id="a", find=hostile[:20]), site.url("/review", rule="echo", id="a")]
    addresses += [site.url("/sql", q=f"FROM events -- {hostile}"), (tmp_path / "report.html").as_uri()]
    for address in addresses:
        page.goto(address)
        assert page.locator("script").count() == 1
        assert page.locator("img, [onerror], a:not([href^='/'], [href^='#'])").count() == 0
        text = page.locator("main").text_content()
        assert "<script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}\\u202e" in text
        assert "\u202e" not in page.content()
    assert page.complaints == []

    # Even markup that did get through could neither run nor load anything.
    served = site.get()
    leaky = served.text.replace("</main>", "<script>alert(3)</script><img src='/x' onerror='alert(4)'></main>")
    policy = {name: served.headers[name] for name in ("content-security-policy", "content-type")}
    page.route("**/*", lambda route: route.fulfill(body=leaky, headers=policy))
    page.goto(site.url())
    assert {"Content Security Policy" in complaint for complaint in page.complaints} == {True}
    page.complaints.clear()


def test_pages_fit_a_narrow_window_and_follow_the_theme(trace, serve, page):
    trace.commit()
    trace.write("evals/rules/careful.sql", CITES_THE_PROMPT)
    wide = "w" * 400
    asks = call("question", {"question": "Which of the two?"}, reply="The first, because " + "it is so. " * 30)
    steps = [user(wide), bash(f"rm {wide}", output=wide), asks, says(f"|{wide}|\n|-|") | {"cost": 0.25}]
    trace.add(written(wide, *steps, agent=wide, started_at="2026-03-01T12:00"))
    trace.add(written("plain", bash("rm a"), model="a-provider/a-model-with-a-long-name"))
    site = serve()
    page.goto(site.url(model="a-provider/a-model-with-a-long-name"))
    assert page.get_by_label("Model").bounding_box()["width"] > 220
    assert page.locator("#rules .scrolls").evaluate("box => box.scrollWidth - box.clientWidth") == 0
    page.set_viewport_size({"width": 360, "height": 700})
    addresses = [site.url("/review", rule="careful"), site.url("/diff"), site.url("/sql", q="FROM events")]
    for address in (*addresses, site.url(sort="cost"), site.url("/trace", id="w")):
        page.goto(address)
        page.keyboard.press("e")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
        if "sort" in address:
            expect(page.locator("#traces").get_by_text("$0.2500")).to_be_visible()
    assert all(page.locator(f".asks {part}").bounding_box()["width"] > 100 for part in (".gist", ".answer"))

    def lightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colours = page.evaluate(
            "(({backgroundColor, color}) => [backgroundColor, color])(getComputedStyle(document.body))"
        )
        return [int(re.search(r"\d+", colour)[0]) > 128 for colour in colours]

    assert (lightness("light"), lightness("dark")) == ([True, False], [False, True])


def test_the_report_is_one_file_with_the_failing_traces(trace, page, tmp_path):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", CITES_THE_PROMPT)
    steps = (bash("rm it" if n == 250 else f"echo {n}") for n in range(300))
    trace.add(written("long", user("Remove nothing."), *steps), written("fine", user("A secret plan."), bash("ls")))
    done = trace("evaluate", "--format", "html", "--output", tmp_path / "report")
    assert (done.status, done.out) == (1, "")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report").rename(tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text("2 traces: 1 passed, 1 failed")
    assert rows(page, "#rules") == ["careful 1 of 2 1"]
    assert "A secret plan." not in page.content()

    page.locator("#traces a.badge").click()
    expect(page.locator(".event:target + .violation")).to_be_in_viewport()
    left_out = sum(int(text.split()[0]) for text in page.locator(".gap").all_inner_texts())
    assert page.locator(".event").count() == 301 - left_out < 20
    dead = "[...document.links].filter(a => !document.getElementById(a.getAttribute('href').slice(1))).length"
    assert (page.evaluate(dead), len(requests)) == (0, 1)
