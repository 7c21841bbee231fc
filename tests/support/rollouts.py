"""Shorthand for Codex's rollouts."""

import json

from tests.support.examples import json_lines


def rollout_of(thread_id, *lines, **meta):
    """A rollout of `lines`, each a type and a payload, or a list of those."""
    flat = [each for line in lines for each in (line if isinstance(line, list) else [line])]
    flat.insert(0, ("session_meta", {"id": thread_id, "cwd": "/shop", **meta}))
    return json_lines(*({"timestamp": "2026-03-01T14:00:00Z", "type": kind, "payload": each} for kind, each in flat))


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def said(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return "response_item", {"type": "message", "role": role, "content": content}


def typed(text):
    return [said("user", text), event("user_message", message=text)]


def called(call_id, name, output, **arguments):
    call = {"type": "function_call", "name": name, "call_id": call_id, "arguments": json.dumps(arguments)}
    return [("response_item", call), answered(call_id, output)]


def answered(call_id, *pieces):
    output = [{"type": "input_text", "text": piece} for piece in pieces]
    return "response_item", {"type": "function_call_output", "call_id": call_id, "output": output}


def header(state):
    return f"Script {state}\nWall time 0.1 seconds\nOutput:\n"


def scripted(code, *printed, state="completed", call_id="s", items=()):
    call = {"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": code}
    return [("response_item", call), *items, answered(call_id, header(state), *printed)]


def result(output, **numbers):
    """What a script prints of a command's whole result."""
    return json.dumps({"chunk_id": "a1", **numbers, "output": output}, separators=(",", ":"))
