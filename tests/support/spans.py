"""Shorthand for OpenTelemetry spans, their export as OTLP JSON, and their import."""

import json
from itertools import count

TIMELINE = """
    SELECT trace_id, repeat('> ', depth) || if(copied, 'copied ', '') ||
        concat_ws(' ', coalesce(author, native_tool, kind), text, args ->> 'path', output, nullif(status, 'ok'))
    FROM events WHERE kind <> 'model_call' ORDER BY trace_id, seq"""

_numbers = count(1)


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [typed(item) for item in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items() if value is not None]


def span(attributes, *children, error=None, events=()):
    return {"attributes": attributes, "children": children, "error": error, "events": events}


def turn(root, conversation="c"):
    """The spans of one trace, children first. Each starts a second after the one before."""
    trace_id = f"{next(_numbers):032x}"

    def flattened(node, parent):
        start = next(_numbers)
        for child in node["children"]:
            yield from flattened(child, f"{start:016x}")
        yield {
            "traceId": trace_id,
            "spanId": f"{start:016x}",
            "parentSpanId": parent,
            "startTimeUnixNano": str(start * 10**9),
            "endTimeUnixNano": str(next(_numbers) * 10**9),
            "status": {"code": 2, "message": node["error"]} if node["error"] else {},
            "attributes": pairs({"gen_ai.conversation.id": conversation, **node["attributes"]}),
            "events": [{"name": name, "attributes": pairs(body)} for name, body in node["events"]],
        }

    return list(flattened(root, ""))


def export(spans, service="shop"):
    resource = {"attributes": pairs({"service.name": service})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def agent(*children, name="coder", **options):
    return span({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}, *children, **options)


def chat(given, reply, *children, **options):
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 10}
    messages = {"gen_ai.input.messages": given, "gen_ai.output.messages": reply and [reply]}
    return span(attributes | {key: json.dumps(told) for key, told in messages.items() if told}, *children, **options)


def tool(name, *children, call_id=None, path=None, output=None, **options):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": call_id}
    content = {"gen_ai.tool.call.arguments": path and {"path": path}, "gen_ai.tool.call.result": output}
    return span(attributes | content, *children, **options)


def user(text, role="user"):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def said(text):
    return user(text, "assistant")


def calls(name, **paths):
    parts = [{"type": "tool_call", "id": key, "name": name, "arguments": {"path": path}} for key, path in paths.items()]
    return {"role": "assistant", "parts": parts}


def result(call_id, text):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "response": text}]}


def load(trace, *turns):
    done = trace("import", trace.write("spans.jsonl", "".join(json.dumps(export(each)) + "\n" for each in turns)))
    assert done.status == 0, done.err
    return done


def timeline(trace, *roots):
    if roots:
        load(trace, *map(turn, roots))
    return [line for _, line in trace.rows(TIMELINE)]


def timelines(trace, conversations):
    """Of several conversations, in one file."""
    load(trace, *(turn(root, name) for name, roots in conversations.items() for root in roots))
    rows = trace.rows(TIMELINE)
    return {name: [line for trace_id, line in rows if trace_id == f"shop:{name}"] for name in conversations}
