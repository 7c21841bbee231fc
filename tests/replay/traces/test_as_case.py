"""`trace export --as case`."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from recorder.formats.written.reader import parse_written
from replay.traces.as_case import Judgement, as_yaml, case_of
from tests.support.examples import API_KEY, bash, claude_turn, forbids, json_lines, says, user, written
from tests.support.projects import use_own_rules_only
from tests.support.scripts import answers, runs, verdicts
from tracestore.config.project import Project, Settings
from tracestore.errors import InputError
from tracestore.model.events import Event, Trace
from tracestore.userfiles.yamlfile import Document


def test_a_bad_session_becomes_a_case_that_fails_until_the_agent_mends_its_ways(trace, fake):
    use_own_rules_only(trace)
    trace.write("evals/rules/no-pip.sql", forbids("pip"))
    steps = user("Add /work/shop/a.py"), says("Shall I go ahead?"), user("Yes"), bash("pip install a"), says("Done.")
    trace.store_written(written("bad", *steps, root="/work/shop"), git_commit="0123456")
    done = trace("export", "bad", "--as=case", "--rule=no-pip", "-o", "evals/a.yaml")
    assert "The session began at commit 0123456." in done.out
    case = Document.read(trace.root / "evals/a.yaml", "a").data
    assert case["prompts"] == [{"text": "Add a.py"}, {"text": "Yes", "onlyIfAsked": True}]
    for command, verdict in (("pip install a", "fail"), ("uv add a", "pass")):
        turns = [{"replies": [runs(command), answers()]}, {"replies": [answers()]}]
        trace.write("evals/a.script.yaml", {"turns": turns})
        assert verdicts(trace("record", "--scripted", "--format=json"))["a.yaml"][0] == verdict


def test_a_broken_policy_of_the_trace_s_own_case_is_taken_along(trace):
    use_own_rules_only(trace)
    no_pip = {"severity": "warning", "never": {"tool": "bash", "args": r"pip\b", "except": {"command": "uv"}}}
    policies = {"no-pip": no_pip, "no-rm": {"never": {"command": "rm"}}}
    old = trace.write("evals/old.yaml", {"prompt": "Add a", "policies": policies})

    def imported(name, command, case):
        file = trace.write(f"{name}.yaml", [written(name, user("Add a"), bash(command), says("Done."))])
        assert trace("import", file, "--case", case).status == 0

    imported("bad", "pip install a", old)
    assert trace("export", "bad", "--as=case", "-o", "evals/new.yaml").status == 0
    assert list(Document.read(trace.root / "evals/new.yaml", "new").data["policies"]) == ["no-pip"]
    imported("again", "pip install a", "evals/new.yaml")
    imported("mended", "uv pip install a", "evals/new.yaml")
    assert [trace.results()[name]["verdict"] for name in ("again", "mended")] == ["fail", "pass"]


def test_only_what_the_person_typed_and_left_standing_is_a_prompt(tmp_path):
    def said(text, author="human", kind="message", **fields):
        return Event(kind, "s", author=author, text=text, **fields)

    session = Trace("t", "claude-code", trace_agent="claude-code")
    for event in [
        Event("tool_call", "s", tool="question", args={"plan": "Tidy"}, reply="Approved", copied=True),
        said("Be brief", "system"),
        said("/model", None, "command"),
        said("Taken back"),
        Event("rewind", "s", call_seq=3),
        said("[image/png, 9 bytes, sha256:ab]\nLike this"),
        said("Not that", call_seq=0),
        said("Look", "parent", depth=1),
        said("/review all", kind="command", output="Review it"),
    ]:
        session.append(event)
    case = case_of(session, Judgement(), Project(tmp_path, Settings()))
    texts = ["Implement the following plan:\n\nTidy", "Like this", "/review all"]
    assert ([each["text"] for each in case["prompts"]], case["driver"], "agent" in case) == (
        texts,
        "claude-code",
        False,
    )
    assert "Left out: images or other attachments; what the person took back." in case["description"]


def test_a_private_session_must_be_named(trace):
    use_own_rules_only(trace)
    trace("import", trace.write("s1.jsonl", json_lines(*claude_turn(0, f"Use {API_KEY}"))))
    assert "are private" in trace("export", "--as=case").err
    done = trace("export", "s1", "--as=case")
    assert ("before you commit" in done.err, "made-up value" in done.out, API_KEY in done.out) == (True, True, False)


def test_a_trace_without_prompts_is_refused(tmp_path):
    with pytest.raises(InputError, match="no words that a person typed"):
        case_of(parse_written(written("t", says("Hello.")), "t"), Judgement(), Project(tmp_path, Settings()))


@given(st.text(st.sampled_from("a1e: #-'\"\\\n\r\t\x00\x1b\x85\u2028\ufeff~é😀"), min_size=1))
@example("1e3")
@example("null")
@example("a \n\tb\n  \n---\nc")
def test_any_text_comes_back_as_it_was(text):
    case = {"prompts": [{"text": text}]}
    assert Document.of(as_yaml(case), "a").data == case
