"""OpenCode 2's records of a session, turned into the messages and parts of OpenCode 1."""

from collections.abc import Iterator

from recorder.formats.opencode.calls import is_persons_no
from recorder.formats.opencode.parts import ABORTED
from recorder.formats.opencode.sessions import NOTE, Message, Session
from recorder.normalize.blobs import describe
from recorder.normalize.content import block_text, objects
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_object, as_text, without
from recorder.normalize.problems import Problems
from tracestore.model.events import Json

# A reply from before April 2026 came through an upgrade, and has the token counts of this version or an older one.
_APRIL_2026, _VERSION_THEN = 1_775_001_600_000, "1.3.0"


def session_info(info: Json) -> Json:
    """The session's own record in an export, with the folder and the totals where the database's has them."""
    if "location" not in info:
        return info
    totals = {"tokens": info.get("tokens"), "cost": info.get("cost")}
    return without(info, "location") | {"directory": info["location"]["directory"], "totals": totals}


def convert(session: Session, problems: Problems, where: object) -> None:
    """Add the session's `records` to its messages, apart from the copies that an upgrade made of those."""
    old = session.ordered_messages()
    times = {message.created for message in old}
    converter = _Converter(session)
    for place, (key, record) in enumerate(session.records.items(), 1):
        with problems.noting(f"{where}: message {key}"):
            # An upgrade keeps the ids, but gives injected text a record of its own. Its copies hold less.
            is_split_off = record["type"] in ("synthetic", "system") and _created(record) in times
            if key not in session.messages and not is_split_off and (message := converter.message(record)):
                message.place, session.messages[key] = place, message
    if len(session.messages) > len(old):
        _mark_reverted(old, session)
    elif old:  # an upgrade alone does not change a trace
        session.info = without(session.info, "totals", "subpath")


def _mark_reverted(old: list[Message], session: Session) -> None:
    """Mark the turns from before an upgrade that the person took back after it, which deletes only their copies."""
    kept = [number for number, message in enumerate(old) if message.info.get("id") in session.records]
    latest = max(message.created for message in session.messages.values() if message.place)
    is_gone = False
    for message in old[kept[-1] + 1 :] if kept else ():
        has_text = any(part.get("type") == "text" for part in message.parts.values())
        is_gone |= message.info.get("role") == "user" and has_text
        message.removed |= is_gone and message.created < latest


class _Converter:
    """The converter of one session's records, in their order."""

    def __init__(self, session: Session) -> None:
        self.session = session
        directory, subpath = session.info.get("directory"), session.info.get("subpath")
        self.root = str(directory).removesuffix(f"/{subpath}") if subpath else directory
        moves = (each.get("previous") for each in session.records.values() if each.get("type") == "location-switched")
        self.directory = as_object(as_object(next(moves, None)).get("location")).get("directory") or directory
        self.acting: Json = {}  # the agent and the model of the latest reply
        self.unanswered: list[Json] = []
        self.prompt_id: str | None = None
        self.ended_as: str | None = None  # the outcome that the latest reply has told already
        self.in_background: dict[str, Json] = {}  # the state of each call, by its shell or its subagent

    def message(self, record: Json) -> Message | None:
        info: Json = {"id": record["id"], "role": NOTE, "time": record.get("time")} | self.acting
        rest = without(record, "id", "time")
        match record["type"]:
            case "user":
                info |= without(rest, "type", "text", "files", "agents", "skills") | {"role": "user"}
                found, self.prompt_id, self.ended_as = list(_prompt_parts(record)), record["id"], None
            case "assistant":
                found = list(self._reply_parts(record))
                info |= self._reply_info(record)
            case "compaction":
                found = [{"type": "compaction", "auto": record.get("reason") == "auto"}]
                found += [{"type": "text", "text": record["summary"]}] if record.get("summary") else []
                info |= self._reply_info(record) | {"agent": "compaction", "summary": True}
                if record.get("status") != "running":
                    info["time"] = {"completed": _created(record)} | record["time"]
            case "synthetic" | "system" | "skill":
                self._end_background_call(record)
                found, self.prompt_id = [rest | {"type": "text", "synthetic": True}], record["id"]
            case "idle":
                told, self.ended_as = self.ended_as, None
                if record["outcome"] in ("succeeded", told):
                    return None
                stop = {"type": "aborted" if record["outcome"] == "interrupted" else record["outcome"]}
                found, info["error"] = [], _error(record.get("error") or stop)
            case "location-switched":
                found, self.directory = [rest], record["location"]["directory"]
            case _:
                found = [rest | {"time": _span(record)}]
        if info["role"] != "assistant":
            self.unanswered.append(info)
        parts = [part | {"id": f"{record['id']}/{number}"} for number, part in enumerate(found)]
        return Message(info, {part["id"]: part for part in parts})

    def _reply_info(self, record: Json) -> Json:
        model = as_object(record.get("model"))
        acting = {"providerID": model.get("providerID"), "modelID": model.get("id")} if model else {}
        if record["type"] == "assistant":  # a prompt names no agent and no model, so it gets those of its reply
            self.acting = acting = acting | {"agent": record.get("agent")}
            while self.unanswered:
                self.unanswered.pop().update(acting)
        info = without(record, "type", "model", "content", "summary", "recent", "retry", "error", "snapshot") | acting
        info |= {"role": "assistant", "parentID": self.prompt_id, "path": {"cwd": self.directory, "root": self.root}}
        if variant := model.get("variant"):
            info["variant"] = variant
        is_old = variant and _created(record) < _APRIL_2026  # an upgrade gives every reply a variant
        info["version"] = (self.session.info.get("version") or _VERSION_THEN) if is_old else None
        # A refusal stops the step as an abort does, but the person did not interrupt anything.
        errors = (as_object(as_object(item.get("state")).get("error")) for item in objects(record.get("content")))
        is_refused = any(is_persons_no(str(error.get("message"))) for error in errors)
        if (error := record.get("error")) and not (is_refused and error["type"] == "aborted"):
            info["error"] = _error(error)
        self.ended_as = None if not error else "interrupted" if error["type"] == "aborted" else "failed"
        return info

    def _reply_parts(self, record: Json) -> Iterator[Json]:
        if retry := record.get("retry"):
            yield retry | {"type": "retry", "error": _error(retry["error"])}
        for item in as_list(record.get("content")):
            if item["type"] == "tool":
                yield from self._call_parts(item)
            else:
                yield item | {"time": _span(item)}
        if files := as_object(record.get("snapshot")).get("files"):
            yield {"type": "patch", "files": files}

    def _call_parts(self, item: Json) -> Iterator[Json]:
        """The part of a call, and one for each call that it made as a script. Those have no result of their own."""
        given, error = item["state"], as_object(item["state"].get("error"))
        metadata = as_object(given.get("metadata"))
        state = {"status": given["status"], "input": as_arguments(given.get("input")), "time": _span(item)}
        state["metadata"] = without(metadata, "toolCalls")
        if texts := [*filter(None, [error.get("message")]), *map(_content_text, objects(given.get("content")))]:
            state["output"] = "\n".join(texts)
        if error:
            state["errorType"] = error.get("type")
        if metadata.get("status") == "running":
            self.in_background[str(metadata.get("shellID") or metadata.get("sessionID"))] = state
        part = without(item, "id", "name", "time") | {"tool": item["name"], "callID": item.get("id"), "state": state}
        yield part | ({} if self.directory == self.session.info.get("directory") else {"cwd": self.directory})
        for inner in objects(metadata.get("toolCalls")):
            yield {"type": "tool", "tool": inner.get("tool"), "state": without(inner, "tool") | {"time": _span(item)}}

    def _end_background_call(self, record: Json) -> None:
        """Give a call its outcome, if `record` tells how the command or subagent that it left running has ended."""
        report = as_object(record.get("metadata"))
        if state := self.in_background.pop(str(report.get("shellID") or report.get("childID")), None):
            state["metadata"] |= without(report, "state") | {"status": report.get("state")}
            state["output"] = f"{state.get('output', '')}\n{record['text']}"
            state["time"]["end"] = _created(record)


def _prompt_parts(record: Json) -> Iterator[Json]:
    yield {"type": "text", "text": record["text"]}
    for file in objects(record.get("files")):
        content = describe(file["data"], file.get("mime")) if "data" in file else file.get("uri")
        url = as_object(file.get("source")).get("uri") or content
        yield without(file, "data", "source") | {"type": "file", "url": url}
    for agent in objects(record.get("agents")):
        yield agent | {"type": "agent"}
    for skill in objects(record.get("skills")):
        yield skill | {"type": "text", "synthetic": True}


def _content_text(block: Json) -> str:
    return block_text({"image_url": block["uri"]} if "uri" in block else block)


def _error(error: Json) -> Json:
    data = without(error, "type", "status") | ({"statusCode": error["status"]} if "status" in error else {})
    return {"name": ABORTED if error["type"] == "aborted" else as_text(error["type"]), "data": data}


def _created(record: Json) -> int:
    return as_integer(as_object(record.get("time")).get("created")) or 0


def _span(record: Json) -> Json:
    times = as_object(record.get("time"))
    return {"start": times.get("ran") or times.get("created"), "end": times.get("completed")}
