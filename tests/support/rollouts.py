"""Shorthand for Codex's rollouts."""

import json

from tests.support.examples import json_lines


def rollout_of(thread_id, *lines, at="2026-03-01T14:00:00Z", first=None, **meta):
    """A rollout of `lines`, each a type and a payload, or a list of those. Their ordinals count from `first`."""
    flat = [each for line in lines for each in (line if isinstance(line, list) else [line])]
    flat.insert(0, ("session_meta", {"id": thread_id, "cwd": "/shop", **meta}))
    records = [{"timestamp": at, "type": kind, "payload": each} for kind, each in flat]
    return json_lines(*(records if first is None else ({"ordinal": n, **r} for n, r in enumerate(records, first))))


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def completed(kind, item_id, /, **fields):
    return event("item_completed", item={"type": kind, "id": item_id, **fields})


def counted(total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return event("token_count", info=info)


def recorded(response_id, tokens, **fields):
    return "token_usage_record", {"response_id": response_id, "usage": {"input_tokens": tokens}, **fields}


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
