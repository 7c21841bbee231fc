"""Shorthand for ATIF trajectories."""

PROMPT = {"source": "user", "message": "Go."}


def trajectory(*steps, name="a", version="1", **rest):
    agent = {"name": name, "version": version}
    return {"schema_version": "ATIF-v1.8", "session_id": "shared", "agent": agent, "steps": steps, **rest}


def reply(text="", extra=None, **metrics):
    return {"source": "agent", "message": text, "metrics": metrics | {"extra": extra}}


def calling(tool, **result):
    call = {"tool_call_id": "c", "function_name": tool, "arguments": {}}
    return reply() | {"tool_calls": [call], "observation": {"results": [{"source_call_id": "c", **result}]}}
