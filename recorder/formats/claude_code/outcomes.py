"""What a transcript's line says of a call's end, beyond the wording of its result."""

import re
from collections import defaultdict
from itertools import chain

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_list, as_object, as_text
from recorder.normalize.results import Ending, ending_of_error, is_plan
from tracestore.model.events import Event, Json

_SHELL_FAULT = re.compile(r"Exit code|<tool_use_error>|Command (?:timed out|failed|was)|PostToolUse|.*\bE[A-Z]{4,}:")
_BEFORE_EXIT_CODES = ("0.", "1.", "2.0.")


def ending_of(call: Event, line: Json, *, is_error: bool, ran: bool) -> Ending:
    """How `call` ended, by the `line` that holds its result. `ran` is true if it had shown progress."""
    worded = ending_of_error(call.output or "") if is_error else "ok"
    decision = as_object(line.get("permissionDecision"))
    was_stopped = line.get("toolCallEnded") == "stopped_during_run" or (ran and worded == "rejected")
    if (was_stopped and is_error) or as_object(line.get("toolUseResult")).get("interrupted"):
        return "unfinished"  # it may be worded as a rejection, though it was allowed and began
    if decision.get("decision") == "reject" and str(decision.get("source")).startswith("user"):
        return "rejected"
    if decision.get("decision") == "reject":
        return "unfinished" if worded == "unfinished" else "denied"
    if as_object(line.get("toolUseResult")).get("staged"):
        return "denied"  # it is held for someone's review, and the file is as it was
    if worded in ("ok", "error") and (line.get("toolDenialKind") or (is_error and _never_ran(call, line))):
        return "denied"
    return worded


def note_answer(call: Event, details: Json) -> None:
    """Set the plan or the answers of a `question` call from its result's `details`, which are exact."""
    if is_plan(call):
        call.text = as_text(details.get("plan")) or call.text
        call.reply = "Approved" if call.status == "ok" else call.reply
    elif answers := as_object(details.get("answers")):
        notes = as_object(details.get("annotations"))
        call.reply = "\n".join(_answer(answer, as_object(notes.get(asked))) for asked, answer in answers.items())


def note_patch(call: Event, details: Json) -> None:
    """Set the real patch of a change from its result's `details`, where its arguments do not tell what it was.

    They are otherwise the better record, since the patch has spaces for leading tabs.
    """
    edits = objects((call.args or {}).get("edits")) or [call.args or {}]
    if call.tool == "write" or details.get("userModified") or any(edit.get("replace_all") for edit in edits):
        hunks = (
            ["@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(defaultdict(int, hunk)), *lines]
            for hunk in objects(details.get("structuredPatch"))
            if (lines := as_list(hunk.get("lines")))
        )
        call.patch = "\n".join(map(str, chain.from_iterable(hunks))) or None


def _answer(chosen: object, annotation: Json) -> str:
    answer, notes = ", ".join(map(str, as_list(chosen) or [chosen])), as_text(annotation.get("notes"))
    return ". ".join(dict.fromkeys(filter(None, [answer, notes])))


def _never_ran(call: Event, line: Json) -> bool:
    """Whether a shell call's error is a hook's or a rule's reason, which can have any wording.

    Since version 2.1, the error of a command that ran begins with its exit code.
    """
    return (
        call.native_tool == "Bash"
        and not str(line.get("version") or "0.").startswith(_BEFORE_EXIT_CODES)
        and line.get("toolUseResult") == f"Error: {call.output}"
        and not line.get("permissionDecision")
        and not _SHELL_FAULT.match(call.output or "")
    )
