"""The reader of Harbor's Agent Trajectory Interchange Format (ATIF)."""

import os
from collections.abc import Iterator
from pathlib import Path

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile
from recorder.normalize.content import leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.ids import growing_id, prefix_ids
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_number, as_object, as_text, as_time
from recorder.normalize.results import end_call, ending_of_error
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_usage
from tracestore.model.events import BLIND_SPOTS, OUTCOMES, STATUSES, Event, Json, Trace

# Converters repeat the arguments and results here.
_REPEATED = ("tool_call_details", "tool_result_metadata", "raw_arguments", "cwd", "is_sidechain", "agent_id")


def survey(file: LogFile) -> list[SessionInfo] | None:
    first = as_object(next(iter(file.opening), None))
    if not str(first.get("schema_version")).startswith("ATIF"):
        return None
    return [SessionInfo(_key(file.path), [_key(file.path, name) for name in _named_files(first)])]


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    """The traces of ATIF files. A file that another one names is a part of that one's trace."""
    paths = {log.found.session: log.path for log in logs}
    named = {link for log in logs for link in log.found.links}
    for key in sorted(paths, key=lambda key: key in named):
        if path := paths.pop(key, None):
            for place, document, _ in context.open(path).records(context.problems):
                trace = None
                with context.problems.noting(place):
                    trace = _Trajectory(document, path, paths, context).build()
                if trace:
                    yield trace


def _key(path: Path, name: str | None = None) -> str:
    """The key of `path`, or of the file `name` beside it: its absolute path, less a suffix of compression."""
    return os.path.abspath(path.parent / name if name else path).removesuffix(".gz").removesuffix(".zst")


def _references(step: Json) -> Iterator[tuple[Json, Json]]:
    for result in objects(as_object(step.get("observation")).get("results")):
        yield from ((result, reference) for reference in objects(result.get("subagent_trajectory_ref")))


def _named_files(document: Json) -> list[str]:
    names = [ref.get("trajectory_path") for step in objects(document.get("steps")) for _, ref in _references(step)]
    return [name for name in [document.get("continued_trajectory_ref"), *names] if isinstance(name, str)]


class _Trajectory:
    """The builder of one trace from a trajectory and the files that it names.

    `unread` are the files that were imported with it, and only those are followed.
    """

    def __init__(self, document: Json, path: Path, unread: dict[str, Path], context: ImportContext) -> None:
        self.document, self.path, self.unread, self.context = document, path, unread, context
        self.openings: dict[tuple[str, int | None], Event] = {}  # the first event of each step
        self.subagents: dict[str, Conversation] = {}
        # Unrelated runs share session ids. Only a trace that we exported says what its id was.
        known_by = [document.get(key) for key in ("session_id", "trajectory_id", "agent")]
        exported = as_text(as_object(document.get("extra")).get("trace_id"))
        self.trace = Trace(exported or growing_id(prefix_ids(known_by, document["steps"]), context.earlier), "atif")

    def build(self) -> Trace | None:
        trace, agent = self.trace, as_object(self.document.get("agent"))
        about, facts = as_object(agent.get("extra")), as_object(self.document.get("extra"))
        trace.root = trace.cwd = as_text(about.get("cwd") or next(iter(as_list(about.get("cwds"))), None))
        trace.source_version, trace.title = as_text(agent.get("version")), as_text(self.document.get("notes"))
        unseen = as_list(facts.get("blind_spots", ["permissions"]))
        trace.blind_spots = [spot for spot in BLIND_SPOTS if spot in unseen]
        top = Conversation(trace.trace_id)
        self._add_document(top, self.document, self.path)
        stated = facts.get("outcome", "completed")
        top.ending = (stated if stated in OUTCOMES else "completed", as_text(facts.get("outcome_reason")))
        if (joined := join_subagents(trace, top, self.subagents)) and (
            known := leftover(self.document, "steps", "agent", "subagent_trajectories")
        ):
            joined.events[0].extra = (joined.events[0].extra or {}) | {"trajectory": known}
        return joined

    def _add_document(self, into: Conversation, document: Json, path: Path) -> None:
        agent = as_object(document.get("agent"))
        into.agent = into.agent or as_text(agent.get("name"))
        embedded = objects(document.get("subagent_trajectories"))
        for step in document["steps"]:
            with self.context.problems.noting(f"{path}: step {as_object(step).get('step_id')}"):
                speaker = self._speaker(into, step)
                speaker.model = as_text(step.get("model_name") or agent.get("model_name"))
                self._add_step(speaker, step)
                for result, reference in _references(step):
                    self._follow(reference, as_text(result.get("source_call_id")), embedded, path)
        for child in embedded:
            self._add_subagent(child, path, None)
        if following := self._load(path, document.get("continued_trajectory_ref")):
            self._add_document(into, *following)

    def _add_step(self, into: Conversation, step: Json) -> None:
        """Add a step. The format has no interruptions or rewinds, so our own export names them under `extra`."""
        into.now, into.copying = as_time(step.get("timestamp")), bool(step.get("is_copied_context"))
        extra = as_object(step.get("extra"))
        if extra.get("kind") == "interruption":
            into.interrupt()
        elif extra.get("kind") == "rewind" and (
            first := self.openings.get((into.id, as_integer(extra.get("to_step"))))
        ):
            into.rewind(first)
        else:
            if first := _add_message(into, step, self.context):
                self.openings[into.id, as_integer(step.get("step_id"))] = first
            _add_calls(into, step)

    def _speaker(self, parent: Conversation, step: Json) -> Conversation:
        extra = as_object(step.get("extra"))
        if not extra.get("is_sidechain") or parent.id != self.trace.trace_id:
            return parent
        key = as_text(extra.get("agent_id")) or f"{parent.id}/sidechain"
        child = self.subagents.setdefault(key, Conversation(key))
        child.brief = child.brief or text_of(step.get("message"))
        return child

    def _follow(self, reference: Json, call_id: str | None, embedded: list[Json], path: Path) -> None:
        key = "trajectory_id" if reference.get("trajectory_id") else "session_id"
        place = next((n for n, child in enumerate(embedded) if child.get(key) == reference.get(key)), None)
        if place is not None:
            self._add_subagent(embedded.pop(place), path, call_id)
        elif found := self._load(path, reference.get("trajectory_path")):
            self._add_subagent(*found, call_id)
        else:
            self.trace.blind_spots.append("subagents")

    def _add_subagent(self, document: Json, path: Path, call_id: str | None) -> None:
        child = Conversation(f"{self.trace.trace_id}/{len(self.subagents) + 1}")
        self.subagents[child.id], child.started_by = child, call_id
        child.brief = next(
            (text_of(s.get("message")) for s in objects(document.get("steps")) if s.get("source") == "user"), None
        )
        self._add_document(child, document, path)

    def _load(self, beside: Path, name: object) -> tuple[Json, Path] | None:
        path = self.unread.pop(_key(beside, name), None) if isinstance(name, str) else None
        record = next(self.context.open(path).records(self.context.problems), None) if path else None
        return (record.value, path) if record and path else None


def _add_message(into: Conversation, step: Json, context: ImportContext) -> Event | None:
    """Add what a step says, and return its first event."""
    text, extra = text_of(step.get("message")), leftover(step.get("extra"), *_REPEATED)
    if step["source"] == "agent":
        model_call = into.begin_step()
        model_call.extra = extra
        _add_metrics(model_call, as_object(step.get("metrics")))
        if step.get("reasoning_content"):
            into.add("reasoning", in_step=True, text=as_text(step["reasoning_content"]))
        if text.strip():
            into.add_message("agent", text)
        return model_call
    if step["source"] == "user":
        return next(iter(into.add_user_message(step.get("message"), extra=extra)), None)
    if step["source"] != "system":
        context.unknown[f"atif: {step['source']}"] += 1
    return into.add_message("system", text, extra=extra)


def _add_calls(into: Conversation, step: Json) -> None:
    calls = [
        into.call(as_text(call.get("tool_call_id")), str(call["function_name"]), as_arguments(call.get("arguments")))
        for call in objects(step.get("tool_calls"))
    ]
    details = as_object(as_object(step.get("extra")).get("tool_call_details"))
    for result in objects(as_object(step.get("observation")).get("results")):
        call_id, output = as_text(result.get("source_call_id")), text_of(result.get("content"))
        if call_id or calls:
            # Without an id, it is what all of the step's calls led to.
            call = into.add_result(call_id or calls[-1].event_id, output, "unknown")
            extra = as_object(result.get("extra"))
            _add_outcome(into, call, extra, as_object(details.get(call_id or "")))
            if permission := as_text(extra.get("permission")):
                into.add_permission(call, permission)
        elif output:
            into.add("other", in_step=True, text="observation", output=output)
    for call in calls if step.get("observation") else ():
        if call.output is None:
            call.status = "unknown"


def _add_metrics(step: Event, metrics: Json) -> None:
    add_usage(step, metrics)
    step.cost = as_number(metrics.get("cost_usd"))


def _add_outcome(into: Conversation, call: Event, extra: Json, details: Json) -> None:
    """Set a call's status and exit code. The format has no field for them, so each converter has its own."""
    call.exit_code = as_integer(extra.get("exit_code", as_object(details.get("metadata")).get("exit_code")))
    if stated := next((status for status in STATUSES if status == extra.get("status")), None):
        call.status, call.reply = stated, as_text(extra.get("reply"))
    elif extra.get("tool_result_is_error") or (call.output or "").startswith("apply_patch verification failed"):
        end_call(into, call, ending_of_error(call.output or ""))
    elif call.exit_code is not None or "tool_result_is_error" in extra or "tool_result_metadata" in extra:
        call.status = "error" if call.exit_code else "ok"


FORMAT = Format("atif", survey, read)
