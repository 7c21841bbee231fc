"""One step of an ATIF trajectory as events."""

from recorder.formats.atif.outcomes import add_outcome
from recorder.formats.atif.usage import add_metrics
from recorder.normalize.content import leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text
from tracestore.model.events import Event, Json

# Converters repeat the arguments and results here.
_REPEATED = ("tool_call_details", "tool_result_metadata", "raw_arguments", "cwd", "is_sidechain", "agent_id")
_MOST_MODEL_CALLS = 1_000  # of one step, so that a bad count cannot fill the memory


def add_step(into: Conversation, step: Json, agent: Json) -> list[Event]:
    """Add what a step says and does, and return those events. `agent` is the trajectory's."""
    text, extra = text_of(step.get("message")), leftover(step.get("extra"), *_REPEATED)
    if step["source"] == "agent":
        added = _add_model_calls(into, step, agent)
        if step.get("reasoning_content"):
            added.append(into.add("reasoning", in_step=True, text=as_text(step["reasoning_content"])))
        if text.strip():
            added.append(into.add_message("agent", text))
    elif step["source"] == "user":
        added = into.add_user_message(step.get("message"), extra=extra)
    else:
        added = [into.add_message("system", text, extra=extra)]
    calls: list[Event] = []
    for call in objects(step.get("tool_calls")):
        into.step = into.step or next(iter(added + calls), None)  # without a model call, they are still one batch
        name, args = str(call["function_name"]), as_arguments(call.get("arguments"))
        calls.append(into.call(as_text(call.get("tool_call_id")), name, args))
    _add_results(into, step, calls, as_text(agent.get("name")))
    if (added := added + calls) and step["source"] == "agent":
        added[0].extra = extra
    return added


def _add_model_calls(into: Conversation, step: Json, agent: Json) -> list[Event]:
    """Add a step's model calls: none for a dispatch in which no model ran, unless it has metrics all the same."""
    metrics, count = as_object(step.get("metrics")), as_integer(step.get("llm_call_count"))
    into.step = None
    if count == 0 and not metrics:
        return []
    calls = [into.begin_step() for _ in range(min(max(count or 1, 1), _MOST_MODEL_CALLS))]
    add_metrics(calls, metrics, agent)
    return calls


def _add_results(into: Conversation, step: Json, calls: list[Event], program: str | None) -> None:
    extra, results = as_object(step.get("extra")), objects(as_object(step.get("observation")).get("results"))
    for number, result in enumerate(results):
        call_id, output = as_text(result.get("source_call_id")), text_of(result.get("content"))
        if call_id or (calls and calls[-1].output is None):
            # Without an id, it is its own call's if each has one, and else what all of them led to.
            call_id = call_id or calls[number if len(results) == len(calls) else -1].event_id
            details = as_object(as_object(extra.get("tool_call_details")).get(call_id or ""))
            call = into.add_result(call_id, output, "unknown")
            details = details or {"metadata": extra.get("tool_metadata")}
            add_outcome(into, call, as_object(result.get("extra")), details, program)
        elif output:
            into.add("other", in_step=True, text="observation", output=output)
    for call in calls if step.get("observation") else ():
        if call.output is None:
            call.status = "unknown"
