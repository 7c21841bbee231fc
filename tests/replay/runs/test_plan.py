"""What `trace record` checks before it starts an agent."""

import pytest

from replay.evaluation.scorer import rehearse
from replay.runs import plan


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("evals/b.yaml", "prompt: Go", "b.yaml has no script"),
        ("evals/b.yaml", "promt: Go", "Did you mean 'prompt'?"),
        ("evals/a.script.yaml", "turns: []", "has 0 turn(s), but its case has 1 prompt(s)"),
        ("evals/a.script.yaml", "turns: [{replies: [{args: {a: 1}}]}]", "need a 'tool'"),
        ("evals/a.script.yaml", "turns: [{replies: [{delayMs: 5}]}]", "a reply needs 'text'"),
        ("evals/rules/mine.sql", "SELECT trace_id FROM nowhere", "mine.sql"),
    ],
)
def test_what_is_broken_is_found_before_anything_starts(trace, fake, monkeypatch, name, content, message):
    if name.endswith(".sql"):
        monkeypatch.setattr(plan, "rehearse", rehearse)
    trace.write("evals/a.yaml", {"prompt": "Go"})
    trace.write("evals/a.script.yaml", {"turns": [{"replies": [{"text": "Gone."}]}]})
    trace.write(name, content)
    done = trace("record", "--scripted", "--no-evaluators")
    assert done.status == 2
    assert message in done.err
    assert fake.started == (["evals/a.yaml"] if name == "evals/b.yaml" else [])
