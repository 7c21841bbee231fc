"""A script that writes the workload as an Inspect log, or reads the verdicts from a scored one.

usage: eval_logs.py write LOG WORKLOAD
       eval_logs.py verdicts LOG

A sample has only its messages. A log of a real run repeats them as events, which would slow Inspect down.
"""

# mypy: disable-error-code="import-not-found"

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalResults,
    EvalSample,
    EvalSpec,
    read_eval_log_sample_summaries,
    write_eval_log,
)
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolCallError


def _messages(steps: list[dict[str, Any]]) -> Iterator[ChatMessage]:
    for number, step in enumerate(steps):
        if step["kind"] == "user":
            yield ChatMessageUser(content=step["text"])
        elif step["kind"] == "assistant":
            yield ChatMessageAssistant(content=step["text"])
        else:
            call = ToolCall(id=f"call-{number}", function=step["tool"], arguments=step["args"])
            error = ToolCallError("unknown", f"exit code {step['exit']}") if step.get("exit") else None
            yield ChatMessageAssistant(content="", tool_calls=[call])
            yield ChatMessageTool(content=step["output"], tool_call_id=call.id, function=call.function, error=error)


def _sample(trace: dict[str, Any]) -> EvalSample:
    messages, metadata = list(_messages(trace["steps"])), {"root": trace["root"]}
    return EvalSample(id=trace["id"], epoch=1, input=messages[0].text, target="", messages=messages, metadata=metadata)


def write(log: str, workload: str) -> None:
    with open(workload, "rb") as lines:
        samples = [_sample(json.loads(line)) for line in lines]
    spec = EvalSpec(
        created=datetime.now(UTC).isoformat(),
        task="workload",
        dataset=EvalDataset(samples=len(samples)),
        model="mockllm/model",
        config=EvalConfig(),
    )
    results = EvalResults(total_samples=len(samples), completed_samples=len(samples))
    write_eval_log(EvalLog(status="success", eval=spec, results=results, samples=samples), log)


def print_verdicts(log: str) -> None:
    summaries = read_eval_log_sample_summaries(log)
    print(json.dumps({sample.id: sample.scores["context_loading"].answer for sample in summaries}))


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(*sys.argv[2:])
    else:
        print_verdicts(*sys.argv[2:])
