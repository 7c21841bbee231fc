"""The reader of Codex's rollouts: which threads make a session, and its trace."""

from collections.abc import Iterator
from contextlib import closing

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.codex.guardian import GuardianCalls
from recorder.formats.codex.lines import SOURCE, Thread
from recorder.formats.codex.rollouts import Rollout, by_thread, inherited, meta_of, other_rollouts, parent_of
from recorder.formats.logfile import LogFile
from recorder.formats.spool import Spool
from recorder.normalize.jsontext import as_object, as_text, as_time
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import Trace


def survey(file: LogFile) -> list[SessionInfo] | None:
    if not (meta := meta_of(file)):
        return None
    links = [str(link) for link in (meta["id"], parent_of(meta), meta.get("forked_from_id")) if link]
    return [SessionInfo(str(meta.get("session_id") or meta["id"]), links, as_text(meta.get("cwd")))]


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        rollouts = by_thread((context.open(log.path) for log in logs), spool, context.problems)
        families: dict[str, dict[str, list[Rollout]]] = {}
        for key, own in rollouts.items():
            families.setdefault(_top_of(key, rollouts), {})[key] = own
        for top_id, family in families.items():
            guardian = GuardianCalls(top_id, family, context)
            threads: dict[str, Thread] = {}
            for key, own in family.items():
                thread = threads[key] = Thread(own[0].meta, context, threads, guardian)
                thread.conversation.feed = thread.feed(inherited(thread.meta, rollouts), own)
            top = threads.get(top_id) or Thread(
                next(iter(threads.values())).meta | {"id": top_id}, context, {}, guardian
            )
            if trace := _build_trace(top, list(threads.values())):
                yield trace


def _build_trace(top: Thread, family: list[Thread]) -> Trace | None:
    meta, cwd = top.meta, as_text(top.meta.get("cwd"))
    trace = Trace(top.conversation.id, SOURCE, source_version=as_text(meta.get("cli_version")), root=cwd, cwd=cwd)
    trace.started_at, trace.git_commit = (
        as_time(meta.get("timestamp")),
        as_text(as_object(meta.get("git")).get("commit_hash")),
    )
    top.conversation.agent = SOURCE

    def finish() -> None:
        trace.title = top.title
        if any(thread.may_prompt for thread in family):  # a grant leaves no record
            trace.blind_spots.append("permissions")

    subagents = {thread.conversation.id: thread.conversation for thread in family if thread is not top}
    return join_subagents(trace, top.conversation, subagents, finish=finish)


def _top_of(key: str, rollouts: dict[str, list[Rollout]]) -> str:
    seen = set()
    while key in rollouts and key not in seen and (parent := parent_of(meta := rollouts[key][0].meta)):
        seen.add(key)
        key = parent if parent in rollouts else as_text(meta.get("session_id")) or parent
    return key


FORMAT = Format(SOURCE, survey, read, companions=other_rollouts)
