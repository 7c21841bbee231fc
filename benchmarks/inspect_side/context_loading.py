"""The rule `context-loading` as an Inspect scorer: one pass over a sample's messages, and no model.

It leaves out what the workload never does, such as delegating or writing through the shell, which only spares it work.
"""

# mypy: disable-error-code="import-not-found, untyped-decorator"

import re
from collections.abc import Iterator

from inspect_ai.model import ChatMessage
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

_CONTEXT_FOLDER = "/.opencode/context/"
_PROSE = re.compile(r"(?i)\.(md|mdx|markdown|rst|adoc)$")
_TESTS = re.compile(r"(^|/)(tests?|__tests__|spec|e2e)/|(^|/)test_[^/]*$|[._-](test|spec)\.\w+$")


def _standard_for(path: str) -> str:
    if _PROSE.search(path):
        return "standards/documentation.md"
    return "standards/test-coverage.md" if _TESTS.search(path) else "standards/code-quality.md"


def _file_calls(messages: list[ChatMessage]) -> Iterator[tuple[int, str, str]]:
    """The step, tool and path of each call on a file that succeeded."""
    failed = {message.tool_call_id for message in messages if message.role == "tool" and message.error}
    for step, message in enumerate(messages):
        for call in message.tool_calls or () if message.role == "assistant" else ():
            if call.id not in failed and (path := call.arguments.get("filePath")):
                yield step, call.function, path


@scorer(metrics=[accuracy()])
def context_loading() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        root = f"{state.metadata['root']}/"
        read_at: dict[str, int] = {}
        first_changes: dict[str, tuple[int, str]] = {}
        for step, tool, path in _file_calls(state.messages):
            if tool == "read" and _CONTEXT_FOLDER in path:
                read_at.setdefault("/".join(path.split("/")[-2:]), step)
            elif tool in ("edit", "write") and path.startswith(root):
                first_changes.setdefault(_standard_for(path := path.removeprefix(root)), (step, path))
        violations = [
            f"wrote {path} at #{step} without having read {standard}"
            for standard, (step, path) in first_changes.items()
            if read_at.get(standard, step) >= step
        ]
        verdict = "violate" if violations else "pass" if first_changes else "n/a"
        return Score(value=INCORRECT if violations else CORRECT, answer=verdict, explanation="\n".join(violations))

    return score
