"""The main paths, in headless Chromium."""

import csv
import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.support.examples import bash, call, forbids, says, user, written
from tests.support.projects import use_own_rules_only

pytestmark = pytest.mark.xdist_group("browser")

expect.set_options(timeout=30_000)

CITES_THE_PROMPT = """/*
description: Nothing is removed.
*/
SELECT trace_id, seq, format('ran {} at #{}, against #0', quoted(args ->> 'command'), seq) AS message
FROM tool_calls WHERE contains(args, 'rm ')"""


def rows(page, section):
    return [" ".join(text.split()) for text in page.locator(f"{section} tbody tr").all_inner_texts()]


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
    assert page.locator(".tiles dt + dd").all_inner_texts()[:3] == ["4", "50%", "$0.7500"]
    assert rows(page, "#rules") == ["careful 2 of 4 2"]
    assert rows(page, "#cases") == ["tidy/a.yaml 1/2 1/1"]
    assert rows(page, "#flaky") == ["tidy/a.yaml alpha on m1 1/2"]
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
    expect(page).to_have_url(re.compile(r"/\?category=chores&rule=careful&by=model&token="))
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
    page.get_by_text("a.py").first.click()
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
    command = shlex.split(violation.locator("code").first.inner_text())
    assert trace(*command[1:], "--note", "only a test file").status == 0
    page.reload()
    expect(page.locator(".rule .label")).to_have_text("labelled pass: only a test file The rule disagrees.")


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
    trace.add(written("alarm", bash("ls"), bash("format")), written("true", bash("rm a")))
    site = serve()
    page.goto(site.url("/diff"))
    expect(page.get_by_text("Nothing is committed yet")).to_be_visible()
    trace.commit()
    page.reload()
    expect(page.get_by_text("No verdict flips")).to_be_visible()

    trace.write("evals/rules/careful.sql", forbids("format"))
    trace("label", "true", "careful", "violate")
    page.reload()
    regressed, undecided = rows(page, "#flips")
    assert re.fullmatch(r"regressed careful violate → pass true labelled violate was #\d careful: rm a", regressed)
    assert undecided.startswith("undecided careful pass → violate alarm now")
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
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Rows 101 to 120")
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
    trace.add(written(wide, user(wide), bash(f"rm {wide}", output=wide), agent=wide, started_at="2026-03-01T12:00"))
    site = serve()
    page.set_viewport_size({"width": 360, "height": 700})
    for address in (site.url(), site.url("/trace", id="w"), site.url("/diff"), site.url("/sql", q="FROM events")):
        page.goto(address)
        page.keyboard.press("e")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address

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
