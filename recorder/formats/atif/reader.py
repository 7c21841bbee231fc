"""The reader of Harbor's Agent Trajectory Interchange Format (ATIF)."""

from collections.abc import Iterator
from pathlib import Path

from recorder.formats.atif.files import companions, exported_id, file_key, references, survey
from recorder.formats.atif.steps import add_step
from recorder.formats.atif.usage import add_totals
from recorder.formats.base import Format, ImportContext, Log
from recorder.normalize.content import leftover, objects, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.gaps import Gap
from recorder.normalize.ids import content_id, growing_id, prefix_ids
from recorder.normalize.jsontext import as_integer, as_list, as_object, as_text, as_time
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import BLIND_SPOTS, OUTCOMES, Event, Json, Trace

_MISSING_CONTINUATION = Gap(
    "missing_continuation",
    "file",
    "the run goes on in a file that is not in the input",
    "Import again when that file is in the same folder.",
)


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    """The traces of ATIF files. A file that another one names is a part of that one's trace."""
    paths = {log.found.session: log.path for log in logs}
    named = {link for log in logs for link in log.found.links}
    for key in sorted(paths, key=lambda key: key in named):
        if path := paths.pop(key, None):
            for place, document, _ in context.open(path).records(context.problems):
                trace = None
                with context.problems.noting(place):
                    exported = exported_id(document)
                    if not exported or context.claim(exported, place, content_id(document)):
                        trace = _Trajectory(document, path, paths, context).build()
                if trace:
                    yield trace


def _ids(document: Json) -> Iterator[str]:
    """The ids that `document` has had as it grew. Unrelated runs share session ids, so they are hashes."""
    return prefix_ids([document.get(key) for key in ("session_id", "trajectory_id", "agent")], document["steps"])


class _Trajectory:
    """The builder of one trace from a trajectory and the files that it names.

    `unread` are the files that were imported with it, and only those are followed.
    """

    def __init__(self, document: Json, path: Path, unread: dict[str, Path], context: ImportContext) -> None:
        self.document, self.path, self.unread, self.context = document, path, unread, context
        self.openings: dict[tuple[str, int | None], Event] = {}  # the first event of each step
        self.subagents: dict[str, Conversation] = {}
        self.model_calls: list[Event] = []  # those that count
        self.followed: set[str] = set()
        self.missing_count = 0
        self.trace = Trace(exported_id(document) or growing_id(_ids(document), context.earlier), "atif")

    def build(self) -> Trace | None:
        trace, agent = self.trace, as_object(self.document.get("agent"))
        about, facts = as_object(agent.get("extra")), as_object(self.document.get("extra"))
        trace.root = trace.cwd = as_text(about.get("cwd") or next(iter(as_list(about.get("cwds"))), None))
        trace.source_version, trace.title = as_text(agent.get("version")), as_text(self.document.get("notes"))
        unseen = as_list(facts.get("blind_spots", ["permissions"]))
        trace.blind_spots = [spot for spot in BLIND_SPOTS if spot in unseen]
        top = Conversation(trace.trace_id)
        self._add_document(top, self.document, self.path, 0)
        stated = facts.get("outcome", "completed")
        top.ending = (stated if stated in OUTCOMES else "completed", as_text(facts.get("outcome_reason")))
        if (joined := join_subagents(trace, top, self.subagents)) and (
            known := leftover(self.document, "steps", "agent", "subagent_trajectories")
        ):
            joined.events[0].extra = (joined.events[0].extra or {}) | {"trajectory": known}
        return joined

    def _add_document(self, into: Conversation, document: Json, path: Path, first_call: int) -> None:
        """Add a trajectory and what it names. The model calls of its session begin at `first_call`."""
        agent = as_object(document.get("agent"))
        into.agent = into.agent or as_text(agent.get("name"))
        embedded = objects(document.get("subagent_trajectories"))
        own: list[Event] = []
        for step in document["steps"]:
            with self.context.problems.noting(f"{path}: step {as_object(step).get('step_id')}"):
                speaker = self._speaker(into, step)
                speaker.model = as_text(step.get("model_name") or agent.get("model_name"))
                own += self._add_step(speaker, step, agent)
                for result, reference in references(step):
                    self._follow(reference, as_text(result.get("source_call_id")), embedded, path)
        for child in embedded:
            self._add_subagent(child, path, None)
        if not exported_id(self.document):
            add_totals(own, self.model_calls[first_call:], as_object(document.get("final_metrics")))
        self.model_calls += own
        if following := self._load(path, name := document.get("continued_trajectory_ref")):
            self._add_document(into, *following, first_call)
        elif name:
            _MISSING_CONTINUATION.note(self.context.open(path).name)

    def _add_step(self, into: Conversation, step: Json, agent: Json) -> list[Event]:
        """Add a step, and return its model calls that count.

        The format has no interruptions or rewinds, so our own export names them under `extra`.
        """
        into.now, into.copying = as_time(step.get("timestamp")), bool(step.get("is_copied_context"))
        extra, added = as_object(step.get("extra")), []
        if step["source"] not in ("agent", "user", "system"):
            self.context.unknown[f"atif: {step['source']}"] += 1
        if extra.get("kind") == "interruption":
            into.interrupt()
        elif extra.get("kind") == "rewind" and (
            first := self.openings.get((into.id, as_integer(extra.get("to_step"))))
        ):
            into.rewind(first)
        elif added := add_step(into, step, agent):
            self.openings[into.id, as_integer(step.get("step_id"))] = added[0]
        return [event for event in added if event.kind == "model_call" and not event.copied]

    def _speaker(self, parent: Conversation, step: Json) -> Conversation:
        extra = as_object(step.get("extra"))
        if not extra.get("is_sidechain") or parent.id != self.trace.trace_id:
            return parent
        key = as_text(extra.get("agent_id")) or f"{parent.id}/sidechain"
        child = self.subagents.setdefault(key, Conversation(key))
        child.brief = child.brief or text_of(step.get("message"))
        return child

    def _follow(self, reference: Json, call_id: str | None, embedded: list[Json], path: Path) -> None:
        name = as_text(reference.get("trajectory_path"))
        key = "trajectory_id" if reference.get("trajectory_id") or name else "session_id"
        place = next((n for n, child in enumerate(embedded) if child.get(key, "") == reference.get(key)), None)
        target = file_key(path, name) if name else str(reference.get(key))
        if place is not None:
            self._add_subagent(embedded.pop(place), path, call_id)
        elif found := self._load(path, name):
            self._add_subagent(*found, call_id)
        elif target not in self.followed:  # else the subagent was resumed
            self.missing_count += 1
            self.trace.blind_spots.append("subagents")
        self.followed.add(target)

    def _add_subagent(self, document: Json, path: Path, call_id: str | None) -> None:
        # A missing one keeps its number, or its coming would rename the others, and a merge would store them twice.
        child = Conversation(f"{self.trace.trace_id}/{len(self.subagents) + self.missing_count + 1}")
        self.subagents[child.id], child.started_by = child, call_id
        child.brief = next(
            (text_of(s.get("message")) for s in objects(document.get("steps")) if s.get("source") == "user"), None
        )
        self._add_document(child, document, path, len(self.model_calls))

    def _load(self, beside: Path, name: object) -> tuple[Json, Path] | None:
        """The part in the file `name`. Any trace that it gave or would give by itself is absorbed."""
        path = self.unread.pop(file_key(beside, name), None) if isinstance(name, str) else None
        record = next(self.context.open(path).records(self.context.problems), None) if path else None
        if not record or not path:
            return None
        *shorter, whole = _ids(record.value)
        self.trace.absorbs += {whole, *self.context.earlier.intersection(shorter)} - {self.trace.trace_id}
        return record.value, path


FORMAT = Format("atif", survey, read, companions=companions)
