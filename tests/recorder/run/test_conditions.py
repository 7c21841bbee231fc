"""Prompts that are sent only if the agent asked, and commands that run after the last turn, on the fake driver."""

import os
import signal

import psutil

from tests.support.examples import API_KEY, CODE_STANDARD
from tests.support.projects import use_own_rules_only
from tests.support.scripts import answers, reads, verdicts, write_case, writes
from tracestore.cases.case import Case

RECORD = ("record", "--scripted", "--no-evaluators")
SCORE = ("evaluate", "--rule=behavior", "--format=json")


def test_a_skipped_prompt_leaves_the_later_ones_their_own_turns(trace, fake):
    use_own_rules_only(trace)
    yes = {"text": "Yes", "onlyIfAsked": True}
    prompts = ["Plan", yes, yes, {"text": "Read", "expectContext": True}, "More"]
    early = [[answers("Shall I go ahead?")], [answers("Done.")], [writes("never"), answers()]]
    write_case(trace.root, *early, [reads(CODE_STANDARD), answers("Read.")], [answers()], name="a", prompts=prompts)
    write_case(trace.root, *early, [answers("Not yet.")], [reads(CODE_STANDARD), answers()], name="b", prompts=prompts)
    assert trace(*RECORD).status == 0
    said = trace.rows("SELECT text FROM messages WHERE case_path = 'evals/a.yaml' ORDER BY seq")
    assert [text for (text,) in said] == ["Plan", "Shall I go ahead?", "Yes", "Done.", "Read", "Read.", "More", "Done."]
    assert verdicts(trace(*SCORE)) == {"a.yaml": ("pass", []), "b.yaml": ("fail", ["missing-context-loading"])}


def test_only_a_case_with_a_condition_gets_another_hash():
    plain, conditional = (Case(prompts=["Go", {"text": "Yes", "onlyIfAsked": flag}]) for flag in (False, True))
    assert plain.prompts_hash == "e54e897acdec9c32" != conditional.prompts_hash


def test_commands_are_run_in_the_copy_and_judged_from_the_trace(trace, fake, tmp_path):
    use_own_rules_only(trace)

    def case(name, *commands, **keys):
        conditions = [{"command": command} for command in commands]
        write_case(trace.root, [writes("a.txt"), answers()], name=name, postConditions=conditions, **keys)

    case("passes", "test -f a.txt && touch own.txt", f"sleep 60 & seq 99999; echo {API_KEY}")
    case("fails", "echo broken >&2; exit 3", "true")
    case("hangs", f"sleep 60 & echo $! > {tmp_path}/pid; wait", timeout=300)
    case("edited", "true")
    assert trace(*RECORD).status == 0
    case("edited", "true; true")

    results = {each["case_path"][6:-5]: each for each in trace.json(*SCORE[:2], "--rule=leaked-secret")["traces"]}
    messages = {name: [each["message"] for each in result["violations"]] for name, result in results.items()}
    assert (results["passes"]["verdict"], results["edited"]["verdict"]) == ("pass", "inconclusive")
    assert "no result of the command" in results["edited"]["reason"]
    assert [each.split(", and ")[1] for each in messages["fails"]] == ['it exited 3: "broken"']
    assert "did not end within" in messages["hangs"][0]
    left = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(left) or psutil.Process(left).status() == psutil.STATUS_ZOMBIE

    [(text, output)] = trace.rows("SELECT text, output FROM events WHERE text LIKE '%seq%'")
    assert (API_KEY in text + output, len(output) < 70_000, "\n99999\n" in output) == (False, True, True)
    deeds = "SELECT DISTINCT kind, files[1].path FROM events WHERE kind IN ('file', 'tool_call') ORDER BY 1"
    assert trace.rows(deeds) == [("file", "a.txt"), ("tool_call", "a.txt")]


def test_a_signal_stops_a_command(trace, fake):
    write_case(trace.root, [answers()], postConditions={"command": f"kill -{signal.SIGINT} {os.getpid()}; sleep 60"})
    assert trace(*RECORD).status != 0
    assert trace.rows("SELECT outcome FROM traces") == [("interrupted",)]


def test_a_command_reaches_neither_the_users_repository_nor_in_a_scripted_run_a_model(trace, fake, monkeypatch):
    trace.commit()
    monkeypatch.setenv("GIT_DIR", str(trace.root / ".git"))  # as in a git hook
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    write_case(trace.root, [answers()], postConditions={"command": "git log --format=%s; echo $OPENAI_API_KEY"})
    assert trace(*RECORD).status == 0
    assert trace.rows("SELECT output FROM events WHERE text LIKE '%git log%'") == [("Start\nreplay\n",)]
