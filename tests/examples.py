"""Shorthand for written traces, and where the sample data lies."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OPENCODE = ROOT / "tests/data/opencode/1.19.5"
OLD_OPENCODE = ROOT / "tests/data/opencode/1.0.185"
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
