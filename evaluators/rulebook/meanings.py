"""The meanings of the views and their columns, in Markdown, for the manual and the viewer's help."""

from collections.abc import Mapping
from typing import NamedTuple

from evaluators.rulebook.definitions import Rulebook
from tracestore.model import schema


class Meanings(NamedTuple):
    """A view that is `part_of` another has the same columns, and describes only those that matter in it."""

    description: str
    columns: Mapping[str, str]
    part_of: str | None = None


# Many views have these, so a view need not describe them.
COMMON = {
    "trace_id": "the trace",
    "session_id": "the session, which may be a subagent's",
    "depth": "0 at the top level, 1 in a subagent, and so on",
    "turn": "how many prompts the user had given by then",
    "batch": "the `seq` at which its model step starts",
    "parent_seq": "in a subagent, the `task` call that started it",
}

_EVENTS = {column.name: column.meaning for column in schema.COLUMNS}


def _as_in_events(*names: str) -> dict[str, str]:
    return {name: _EVENTS[name] for name in names}


_STORED = {
    "traces": Meanings(
        "One row for each trace. Counts and sums include subagents, and leave out history that a fork copied.",
        {
            **_as_in_events("trace_id", "source", "source_version", "recorded", "title", "root", "started_at"),
            **_as_in_events("outcome", "outcome_reason", "blind_spots", "case_path", "run_id", "git_commit"),
            "agent": "the agent that gave the first top-level reply",
            "model": "that reply's model",
            "ended_at": "when the last event ended; null if the source does not say",
            "prompts": "how many messages the user sent, apart from words typed into a rejection",
            "tool_calls": "how many tool calls there were",
            "failed_tool_calls": "how many of them have the status `error` or `denied`",
            "subagents": "how many subagent sessions there were",
            "input_tokens": "the total, cache included",
            "output_tokens": "the total, reasoning included",
            "cost": "the [total](exploring.md#cost) in US dollars: the source's own figures, else from list prices",
            "cost_estimated": "true if any of the cost is from list prices; null if there is no cost",
            "unpriced_models": "the models that have no price, whose calls the cost leaves out",
            "redactions": "how many secrets were removed",
            "prompt_variant": "the `--prompt-variant` that it was recorded with",
            "exchanges": "how many requests its cassette holds",
            "replay_of": "for a replay, the trace whose cassette answered it",
        },
    ),
    "events": Meanings(
        "One row for each event of each trace. A tool call and its result are one event. The columns from `source` "
        "onwards describe the whole trace, and are repeated on each of its rows.",
        _EVENTS,
    ),
    "tool_calls": Meanings(
        "One row for each tool call with its result, leaving out history that a fork copied.",
        {
            "seq": "the call's position in the trace",
            "tool": "the tool's neutral name",
            "native_tool": "the agent's own name for it",
            "args": "the arguments, as JSON",
            "output": "the result or error",
            "status": "`ok`, `error`, `denied`, `unfinished` or `unknown`",
            "exit_code": "the exit code of a shell call",
            "subagent": "the agent that a `task` call asked for",
            "files": "the files that the call tried to read, write or delete",
            "commands": "the simple commands of a shell call",
        },
        part_of="events",
    ),
    "messages": Meanings(
        "One row for each message, leaving out history that a fork copied.",
        {
            "seq": "the message's position in the trace",
            "author": "`human`, `agent`, `parent` (a subagent's prompt) or `system` (injected text and summaries)",
            "text": "what it says",
        },
        part_of="events",
    ),
}

_SCORED = {
    "verdicts": Meanings(
        "One row for each trace and each rule that judges it.",
        {
            "rule": "the rule, or `behavior` for the expectations of the trace's case",
            "verdict": "`pass`, `violate`, `n/a` or `unknown`",
            "reason": "why the verdict is `unknown`; otherwise null",
        },
    ),
    "violations": Meanings(
        "One row for each violation of a rule, and for each failed expectation of a case.",
        {
            "rule": "the rule, or `behavior` for an expectation",
            "type": "the kind of violation, such as `force-push`",
            "severity": "`error`, `warning` or `info`",
            "seq": "the event at fault, if there is one",
            "message": "what went wrong",
            "expected": "true if the case expects it, so that it does not fail the trace",
        },
    ),
    "trace_verdicts": Meanings(
        "One row for each trace, with its overall verdict.",
        {
            "verdict": "`pass`, `fail` or `inconclusive`",
            "reason": "why it is inconclusive, or why its run did not complete; otherwise null",
        },
    ),
    "labels": Meanings(
        "One row for each trace and rule whose right verdict is known.",
        {
            "rule": "the rule",
            "label": "the right verdict, `pass` or `violate`",
            "note": "the label's note, or the types of violation that the case names",
            "labelled_by": "`label` if it is from `trace label` or the viewer, or `case` if from `expectedViolations`",
        },
    ),
}


def meanings_of(rulebook: Rulebook) -> dict[str, Meanings]:
    """Those of every view that a query may name. A shared view has them in its header."""
    headers = {name: view.header for name, view in rulebook.views.items() if not view.header.internal}
    shared = {name: Meanings(header.description.strip(), header.columns) for name, header in headers.items()}
    return _STORED | _SCORED | shared
