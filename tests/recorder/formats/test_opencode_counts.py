"""The tokens and patches that each version of OpenCode 1 logs."""

import pytest

from tests.support.examples import OLD_OPENCODE, OPENCODE
from tests.support.opencode_storage import TOKENS, old_export, old_prompt, old_reply


def counts(given, made, reasoning=0, read=0, write=0, **total):
    return {"input": given, "output": made, "reasoning": reasoning, "cache": {"read": read, "write": write}} | total


# Each is a call with 900 tokens of input and 70 of output.
LOGGED = {
    "reasoning apart": ("1.19.5", "openai/gpt-5", counts(300, 50, 20, 600, total=970)),
    "reasoning apart, no total": ("1.3.16", "openai/gpt-5", counts(300, 50, 20, 600)),
    "reasoning inside": ("1.2.20", "openai/gpt-5", counts(300, 70, 20, 600, total=970)),
    "reasoning inside, no total": ("1.1.34", "openai/gpt-5", counts(300, 70, 20, 600)),
    "continued by a later version": ("1.0.20", "openai/gpt-5", counts(700, 50, 20, 200, total=970)),
    "google's reasoning": ("1.1.34", "google/gemini-3-pro", counts(300, 50, 20, 600)),
    "google's through a router": ("1.1.34", "openrouter/google/gemini-3-pro", counts(300, 70, 20, 600)),
    "more reasoning than output": ("1.1.34", "local/m", counts(900, 20, 50)),
    "taken out though never inside": ("1.19.5", "local/grok-4", counts(900, 30, 20, total=970)),
    "a build that is no release": ("0.0.0-dev-1", "openai/gpt-5", counts(700, 50, 20, 200)),
    "cache inside": ("1.0.61", "openai/gpt-5", counts(900, 70, 20, 600)),
    "cache inside by the total": ("1.19.5", "local/m", counts(900, 70, 0, 600, total=970)),
    "as much cache as reasoning": ("1.2.20", "openai/gpt-5", counts(880, 70, 20, 20, total=970)),
    "anthropic's cache": ("1.0.61", "anthropic/claude-x", counts(700, 70, 0, 150, 50)),
    "anthropic's cache inside": ("1.3.4", "anthropic/claude-x", counts(900, 70, 0, 800, 50, total=1820)),
    "anthropic's cache mended": ("1.3.4", "anthropic/claude-x", counts(50, 70, 0, 800, 50, total=970)),
}


def test_every_version_gives_the_same_tokens(trace):
    for number, (name, (version, model, tokens)) in enumerate(LOGGED.items()):
        export = old_export(old_reply(model=model, tokens=tokens), session=f"ses_{number}", version=version)
        export["info"]["title"] = name
        trace.write(f"logs/{number}.json", export)
    trace("import", "logs")
    found = {name: tuple(rest) for name, *rest in trace.rows("SELECT title, input_tokens, output_tokens FROM traces")}
    assert found == dict.fromkeys(LOGGED, (900, 70))


@pytest.mark.parametrize("start", [[{"type": "step-start"}], []])
def test_each_step_of_a_message_has_its_own_tokens_and_status(trace, start):
    steps = [part for tokens in (counts(10, 1), TOKENS) for part in [*start, {"type": "step-finish", "tokens": tokens}]]
    info, *parts = old_reply(*steps)
    trace("import", trace.write("a.json", old_export((info | {"error": {"name": "APIError"}}, *parts))))
    query = "SELECT input_tokens, output_tokens, status FROM events WHERE kind = 'model_call' ORDER BY seq"
    assert trace.rows(query) == [(10, 1, "ok"), (100, 7, "error")]


def test_an_edit_has_its_hunks_once(trace):
    trace("import", OPENCODE / "bash-fails-then-edit")
    [(patch, extra)] = trace.rows("SELECT patch, extra FROM tool_calls WHERE tool = 'edit'")
    assert (patch.startswith("@@ -"), "\n+" in patch, "@@" in str(extra)) == (True, True, False)


def test_arguments_that_are_a_patch_are_not_repeated(trace):
    trace("import", OPENCODE / "apply-patch")
    assert trace.rows("SELECT patch FROM tool_calls WHERE tool = 'edit'") == [(None,)]


def test_only_a_part_of_an_unknown_type_is_reported(trace):
    export = trace.write("a.json", old_export(old_prompt("Hi"), old_reply({"type": "hologram"})))
    assert trace.json("import", export, OPENCODE, OLD_OPENCODE)["unknown_records"] == {"opencode: hologram": 1}
    assert trace.rows("SELECT text FROM events WHERE kind = 'other' AND trace_id = 'ses_a'") == [("hologram",)]
