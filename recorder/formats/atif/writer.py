"""A stored trace as an ATIF trajectory, with its subagents embedded."""

from collections import defaultdict

from recorder.normalize.content import leftover
from tracestore.model.events import Event, Json, Trace

_VERSION = "ATIF-v1.7"


def trajectory(trace: Trace) -> Json:
    """`trace` as an ATIF document. What ATIF has no field for, such as a call's status, goes under `extra`."""
    threads: dict[tuple[int | None, str | None], list[Event]] = defaultdict(list)
    for event in trace.events:
        threads[event.parent_seq, event.session_id if event.depth else None].append(event)
    document = _document(trace, (None, None), threads)
    document["agent"]["extra"] = leftover({"cwd": trace.cwd})
    facts = {
        "trace_id": trace.trace_id,
        "source": trace.source,
        "outcome": trace.outcome,
        "outcome_reason": trace.outcome_reason,
    }
    document["extra"] = leftover(facts | {"blind_spots": trace.blind_spots})
    document["agent"] = leftover(document["agent"])
    return document | ({"notes": trace.title} if trace.title else {})


def _document(
    trace: Trace, key: tuple[int | None, str | None], threads: dict[tuple[int | None, str | None], list[Event]]
) -> Json:
    events = threads.get(key, [])
    batches: dict[int, list[Event]] = defaultdict(list)
    for event in events:
        batches[event.batch].append(event)
    calls = {event.seq for event in events} | ({None} if key == (None, None) else set())
    children = [other for other in threads if other[0] in calls and other != key and other[1] is not None]
    names: dict[int | None, list[str]] = defaultdict(list)
    for child in children:
        names[child[0]].append(_name(child))
    steps: list[Json] = []
    first_steps: dict[int, int] = {}  # the id of each batch's first step
    for number, batch in batches.items():
        first_steps[number] = len(steps) + 1
        steps += _steps(batch, names)
        if batch[0].kind == "rewind" and batch[0].call_seq is not None:
            steps[-1]["extra"]["to_step"] = first_steps.get(trace.events[batch[0].call_seq].batch)
    steps = steps or [{"source": "system", "message": ""}]  # the format wants one
    is_top = key[1] is None
    agent = trace.trace_agent if is_top else next((event.agent for event in events if event.agent), None)
    metrics = [step["metrics"] for step in steps if "metrics" in step]
    totals = {
        f"total_{name}": sum(each[name] for each in metrics if name in each)
        for name in ("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd")
        if any(name in each for each in metrics)
    }
    document = {
        "schema_version": _VERSION,
        "session_id": key[1] or trace.trace_id,
        "trajectory_id": trace.trace_id if is_top else _name(key),
        "agent": {"name": agent or "unknown", "version": trace.source_version or "unknown"},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": totals | {"total_steps": len(steps)},
        "subagent_trajectories": [_document(trace, child, threads) for child in children],
    }
    return leftover(document) or {}


def _name(key: tuple[int | None, str | None]) -> str:
    """A subagent's trajectory id. It names the call too, since a resumed subagent appears once for each call."""
    return f"{key[1]}#{key[0]}" if key[0] is not None else str(key[1])


def _steps(batch: list[Event], subagents: dict[int | None, list[str]]) -> list[Json]:
    """The ATIF steps of one batch: one for each model call, and one for each other thing that was said."""
    own = [e for e in batch if e.kind in ("model_call", "reasoning", "tool_call") or e.author == "agent"]
    further = [event for event in own if event.kind == "model_call"][1:]
    groups = [[event for event in own if event not in further], *([call] for call in further)]
    steps = [_agent_step(group, batch, subagents) for group in groups if group]
    for event in batch:
        if event.kind in ("message", "command", "error", "interruption", "rewind") and event.author != "agent":
            is_prompt = event.kind == "message" and event.author in ("human", "parent")
            step = {"source": "user" if is_prompt else "system", "message": event.text or ""}
            steps.append(step | _common(event) | ({} if event.kind == "message" else {"extra": {"kind": event.kind}}))
    return steps


def _common(event: Event) -> Json:
    return leftover({"timestamp": event.ts and event.ts.isoformat(), "is_copied_context": event.copied or None}) or {}


def _agent_step(own: list[Event], batch: list[Event], subagents: dict[int | None, list[str]]) -> Json:
    def joined(kind: str) -> str:
        return "\n\n".join(event.text for event in own if event.kind == kind and event.text)

    calls = [event for event in own if event.kind == "tool_call"]
    replies = {event.call_seq: event.reply for event in batch if event.kind == "permission"}
    results = [_result(call, replies.get(call.seq), subagents.get(call.seq, [])) for call in calls]
    optional: Json = {
        "model_name": own[0].model,
        "reasoning_content": joined("reasoning"),
        "tool_calls": [
            {
                "tool_call_id": f"call_{call.seq}",
                "function_name": call.native_tool or "unknown",
                "arguments": call.args or {},
            }
            for call in calls
        ],
        "observation": leftover({"results": results}),
        "metrics": None if own[0].copied else _metrics(own),
    }
    if any(event.kind == "model_call" for event in own):
        optional["llm_call_count"] = 1
    elif not (own[0].copied or optional["metrics"] or optional["reasoning_content"]):
        optional["llm_call_count"] = 0
    return {"source": "agent", "message": joined("message")} | _common(own[0]) | (leftover(optional) or {})


def _result(call: Event, permission: str | None, subagents: list[str]) -> Json:
    extra = {"status": call.status, "exit_code": call.exit_code, "reply": call.reply, "permission": permission}
    extra["patch"] = call.patch
    result = {"source_call_id": f"call_{call.seq}", "content": call.output, "extra": leftover(extra)}
    return leftover(result | {"subagent_trajectory_ref": [{"trajectory_id": name} for name in subagents]}) or {}


def _metrics(events: list[Event]) -> Json | None:
    def total(column: str) -> float | None:
        values = [value for event in events if (value := getattr(event, column)) is not None]
        return sum(values) if values else None

    parts = {
        "cache_creation_input_tokens": total("cache_write_tokens"),
        "cache_creation": leftover({"ephemeral_1h_input_tokens": total("cache_write_1h_tokens")}),
        "reasoning_output_tokens": total("reasoning_tokens"),
        "service_tier": next((event.service_tier for event in events if event.service_tier), None),
    }
    return leftover(
        {
            "prompt_tokens": total("input_tokens"),
            "completion_tokens": total("output_tokens"),
            "cached_tokens": total("cache_read_tokens"),
            "cost_usd": total("cost"),
            "extra": leftover(parts),
        }
    )
