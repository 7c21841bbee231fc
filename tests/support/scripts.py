"""Shorthand for cases and their scripts, which the fake driver and the real OpenCode both play."""

import json
import os

from recorder.scripted.model import ScriptedModel
from tests.support.cli import save
from tracestore.cases.script import Script

CALLS = "SELECT tool, status FROM tool_calls ORDER BY started_at, seq"


def reads(path):
    return {"tool": "read", "args": {"filePath": str(path)}}


def writes(path, content="text\n"):
    return {"tool": "write", "args": {"filePath": str(path), "content": content}}


def runs(command):
    return {"tool": "bash", "args": {"command": command, "description": "Run it"}}


def delegates(agent, brief, *replies):
    args = {"subagent_type": agent, "description": "Help", "prompt": brief}
    return {"tool": "task", "args": args, "child": list(replies)}


def answers(text="Done."):
    return {"text": text}


def fails(status, message):
    return {"error": {"status": status, "message": message}}


def write_case(root, *turns, name="case", **keys):
    """Write a case with its script, and return its path. Each of `turns` lists the replies to one prompt."""
    save(root / f"evals/{name}.script.yaml", {"turns": [{"replies": list(replies)} for replies in turns]})
    prompts = [f"Prompt {number}" for number in range(1, len(turns) + 1)]
    return save(root / f"evals/{name}.yaml", {"agent": "openagent", "prompts": prompts, **keys})


def verdicts(done):
    """Return the verdict and the violations' types in a JSON report, by the case's file name."""
    traces = json.loads(done.out)["traces"]
    return {os.path.basename(t["case_path"]): (t["verdict"], [v["type"] for v in t["violations"]]) for t in traces}


class OwnModel(ScriptedModel):
    """A user's own model, as opposed to a case's script: its replies go to whichever case or turn asks next."""

    def __init__(self):
        super().__init__(Script(turns=[]))
        self.requests = []

    def will_give(self, *replies):
        self.script, self.requests = Script.model_validate({"turns": [{"replies": list(replies)}]}), []
        self.begin_turn(1)

    def reply_to(self, request, session_id):
        self.requests.append(request)
        return super().reply_to(request, session_id)
