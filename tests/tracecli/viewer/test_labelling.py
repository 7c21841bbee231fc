"""Who may write a label through the viewer, and that none is lost. A browser gives some in `test_browser`."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.examples import bash, forbids, user, written

pytestmark = pytest.mark.xdist_group("viewer")


@pytest.fixture
def site(trace, serve):
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.store_written(*(written(f"t{n}", bash("rm a" if n < 4 else "ls")) for n in range(6)))
    return serve()


def labels(trace):
    return [(each["trace_id"], each["label"], each["note"]) for each in trace.json("label")]


def test_only_the_viewers_own_page_may_write(trace, site):
    url = httpx.URL(site.url("/label", id="t0", rule="careful", then="/review?", answer="pass"))
    own = {"Origin": f"http://{url.netloc.decode()}"}
    others = ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, own | {"Host": "example.com"})
    assert {site.label("t0", "careful", "pass", headers=headers).status_code for headers in others} == {403}
    with httpx.Client(trust_env=False, verify=False, headers=own) as client:
        assert client.post(url.copy_remove_param("token"), data={"answer": "pass"}).status_code == 403
        assert client.get(url).status_code == 405
    for refused, status in (
        (site.label("t0", "careful", "pass", then="//example.com/review?"), 400),
        (site.label("t0", "careful", "maybe"), 400),
        (site.label("t0", "carefull", "pass"), 400),
        (site.label("nobody", "careful", "pass"), 404),
        (site.label("t0", "careful", "pass", "long " * 30_000), 413),
    ):
        assert (refused.status_code, refused.text.startswith("Nothing was saved. ")) == (status, True)
    assert labels(trace) == []


def test_no_label_is_lost(trace, site):
    with ThreadPoolExecutor(4) as pool:
        given = pool.map(lambda n: site.label(f"t{n}", "careful", "violate", f"é\r\n{n}").status_code, range(4))
    assert set(given) == {303}
    before = [(f"t{n}", "violate", f"é\n{n}") for n in range(4)]
    assert labels(trace) == before
    assert site.label("t0", "careful", "violate", "é\n0").status_code == 303, "sent twice"

    seen = re.search(r"seen=(\w+)", site.get("/review", rule="careful", id="t1").text)[1]
    trace("label", "t1", "careful", "pass", "--note", "A teammate's.")
    before[1] = ("t1", "pass", "A teammate's.")
    for answer in ("violate", "remove"):
        assert "the trace was labelled pass: A teammate's." in site.label("t1", "careful", answer, seen=seen).text
    assert labels(trace) == before

    file = trace.root / "evals/labels.jsonl"
    file.write_text(damaged := f"{file.read_text()}<<<<<<< HEAD\n")
    assert "labels.jsonl:5: a merge left its marks" in site.label("t5", "careful", "pass").text
    assert file.read_text() == damaged


def test_precision_is_that_of_the_command_with_what_cases_expect(trace, site):
    expected = [{"rule": "careful", "shouldViolate": True}]
    trace.write("evals/a.yaml", {"prompt": "Go", "expectedViolations": expected})
    trace.store_written(written("of a case", user("Go"), bash("rm a")), case="evals/a.yaml")
    for trace_id, answer in (("t0", "violate"), ("t1", "pass"), ("t2", "violate"), ("t4", "violate"), ("t5", "pass")):
        site.label(trace_id, "careful", answer)
    [figures] = (each for each in trace.json("rules", "score")["rules"] if each["rule"] == "careful")
    assert (figures["precision"], figures["false_negatives"]) == (0.75, 1)
    assert "4 of 5 reviewed · precision 75% 3 of 4 right · 1 missed" in site.text("/review", rule="careful")
