"""Shorthand for written traces, and where the sample data lies."""

import json
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPENCODE = ROOT / "tests/data/opencode/1.19.5"
OLD_OPENCODE = ROOT / "tests/data/opencode/1.0.185"
LOGS = ROOT / "tests/data/logs"
BUILT_IN_RULES = sorted(path.stem for path in ROOT.glob("evaluators/rules/*.sql"))
NO_BASH = "/*\ndescription: No shell. Ever.\n*/\nSELECT trace_id, seq FROM tool_calls WHERE tool = 'bash'"
# To be run in ROOT, on the sample traces.
SAMPLE_COMMANDS = {
    "evaluate": ["evaluate", "--no-cache", "--format", "json"],
    "diff": ["diff", "evals/examples/forgetful", "--no-cache", "--format", "json"],
}
TOTALS = """SELECT prompts, tool_calls, failed_tool_calls, subagents, input_tokens, output_tokens, outcome
    FROM traces ORDER BY started_at, trace_id"""
CODE_STANDARD = ".opencode/context/core/standards/code-quality.md"
DOCS_STANDARD = ".opencode/context/core/standards/documentation.md"
# In pieces, so that no scanner takes this file for a leak.
API_KEY = "sk-" + "ant-api03-" + "Zx9Qw7Er5Ty3Ui1Op" * 3


def written(trace_id, *steps, agent="openagent", **facts):
    return {"id": trace_id, "agent": agent, **facts, "steps": list(steps or (user("Hello"), says("Hello.")))}


def user(text):
    return {"kind": "user", "text": text}


def says(text):
    return {"kind": "assistant", "text": text}


def call(tool, args=None, **rest):
    return {"kind": "tool", "tool": tool, "args": args or {}, **rest}


def read(path, **rest):
    return call("read", {"filePath": path}, **rest)


def write(path, **rest):
    return call("write", {"filePath": path}, **rest)


def bash(command, **rest):
    return call("bash", {"command": command}, **rest)


def forbids(word, header=""):
    """A rule against shell lines that hold `word`."""
    query = f"SELECT trace_id, seq, args ->> 'command' AS message FROM tool_calls WHERE contains(args, '{word}')"
    return f"/*\n{header}\n*/\n{query}"


# Only the project's own rules judge, which keeps a test quick.
OWN_RULES_ONLY = {"profiles": {"general": {"rules": []}, "openagent": {"rules": []}}}


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_line(number, role, content, session="s1", **rest):
    """A line of a Claude Code transcript, `number` seconds into the session."""
    message = {"role": role, "content": content}
    if role == "assistant":
        message |= {"id": f"{session}-m{number}", "model": "m", "usage": {"input_tokens": 10, "output_tokens": 1}}
    time = f"2026-03-01T14:{number // 60:02}:{number % 60:02}Z"
    common = {"sessionId": session, "cwd": "/shop", "uuid": f"{session}-{number}", "timestamp": time}
    return {"type": role, "message": message} | common | rest


def claude_turn(number, prompt="Hello", output="done", **rest):
    """Four lines: a prompt, a shell call, its result and a reply."""
    call_id = f"{rest.get('session', 's1')}-t{number}"
    contents = [
        ("user", prompt),
        ("assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "ls"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output}]),
        ("assistant", [{"type": "text", "text": "Listed."}]),
    ]
    return [claude_line(4 * number + place, *said, **rest) for place, said in enumerate(contents)]
