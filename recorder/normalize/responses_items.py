"""The items of OpenAI's Responses API, which lists calls, results and reasoning beside the messages."""

from collections.abc import Iterator

from recorder.normalize.content import block_text, leftover, objects, text_of
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_object, as_text
from recorder.normalize.parts import MessagePart, call_id_of, call_part, compaction_part, result_text
from tracestore.model.events import Json, Status

# The provider runs these, and puts the outcome into the call's own item: under this key, or under `error`.
_HOSTED = {
    "web_search_call": "results",
    "file_search_call": "results",
    "code_interpreter_call": "outputs",
    "image_generation_call": "result",
    "mcp_call": "output",
}
_STATUSES: dict[str, Status] = {"completed": "ok", "failed": "error", "incomplete": "unfinished"}
# Their `status` is that of the item, and says nothing of how the tool fared.
_OWN_TOOLS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_NOT_ARGUMENTS = ("type", "id", "call_id", "status", "error", "action", "caller", "created_by", "fingerprint")
_PATCH_ACTIONS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}


def is_item(message: Json) -> bool:
    """Whether an entry in a list of messages is an item that is no message."""
    return "role" not in message and message.get("type") not in (None, "message")


def is_brief(message: Json) -> bool:
    """Whether a message between Codex's agents goes from a parent to an agent below it."""
    return str(message.get("recipient")).startswith(f"{message.get('author')}/")


def item_parts(item: Json) -> Iterator[MessagePart]:
    kind = str(item["type"])
    if kind.endswith("_call") or kind in ("mcp_approval_request", "program"):
        yield (call := _call(item, kind))
        if kind in _HOSTED and (result := _hosted_result(item, kind)):
            yield result._replace(call_id=call.call_id)
    elif kind.endswith("_output"):
        yield _result(item, kind)
    elif kind == "mcp_approval_response":
        call_id, reason = as_text(item.get("approval_request_id")), as_text(item.get("reason"))
        yield MessagePart("approval", reason, call_id, status="ok" if item.get("approve") else "denied")
    elif kind == "reasoning":
        yield MessagePart("reasoning", text_of(item.get("content") or item.get("summary")) or None)
    elif kind == "compaction":
        yield compaction_part(item)
    elif kind == "agent_message":  # between Codex's agents; a brief is the prompt of the one that gets it
        for block in objects(item.get("content")):
            sealed = as_text(block.get("encrypted_content"))
            yield MessagePart("user" if sealed and is_brief(item) else "system", sealed or block_text(block))
    else:
        yield MessagePart("system", block_text(item), name=kind)


def _call(item: Json, kind: str) -> MessagePart:
    call = call_part(item)._replace(call_id=_call_id(item))
    if kind.startswith("mcp_"):
        return call._replace(name=f"mcp__{item.get('server_label')}__{call.name}")
    if str(item.get("namespace")).startswith("mcp__"):
        return call._replace(name=f"{item['namespace'].removesuffix('__')}__{call.name}")
    if call.name or call.args is not None:
        return call._replace(name=call.name or kind.removesuffix("_call"))
    action = as_object(item.get("action"))
    args = (leftover(item, *_NOT_ARGUMENTS, _HOSTED.get(kind, "")) or {}) | (leftover(action, "sources") or {})
    if "commands" in action:
        args["command"] = "\n".join(map(str, as_list(args.pop("commands", None))))
    if operation := as_object(args.pop("operation", None)):
        heading = f"*** {_PATCH_ACTIONS.get(str(operation.get('type')), 'Update')} File: {operation.get('path')}"
        lines = ["*** Begin Patch", heading, str(operation.get("diff") or "").rstrip("\n"), "*** End Patch"]
        args["patch"] = "\n".join(filter(None, lines))
    return call._replace(name=kind.removesuffix("_call"), args=args)


def _call_id(item: Json) -> str | None:
    if item["type"] in ("tool_search_call", "tool_search_output"):  # one that the provider runs has none
        return as_text(item.get("call_id"))
    return as_text(item.get("approval_request_id")) or call_id_of(item)


def _hosted_result(item: Json, kind: str) -> MessagePart | None:
    """The outcome of a call that the provider ran; None while it is under way."""
    error, output = item.get("error"), item.get(_HOSTED[kind]) or as_object(item.get("action")).get("sources")
    usual = "" if output is None else "completed"  # an MCP call need not have a status
    if not (status := "error" if error else _STATUSES.get(str(item.get("status") or usual))):
        return None
    if error:
        output = as_object(error).get("message") or as_object(error).get("content") or error
    elif kind == "code_interpreter_call":
        output = [{"text": each.get("logs") or block_text(each)} for each in objects(output)] or None
    return MessagePart("result", result_text(output) or "", status=status)


def _result(item: Json, kind: str) -> MessagePart:
    output = next((item[key] for key in ("output", "result", "tools") if key in item), None)
    result = MessagePart("result", result_text(output) or "", _call_id(item))
    if kind == "shell_call_output" and (runs := objects(output)):
        printed = (as_text(run.get(stream)) for run in runs for stream in ("stdout", "stderr"))
        codes = [as_integer(as_object(run.get("outcome")).get("exit_code")) for run in runs]
        code = next(filter(None, codes), None if None in codes else 0)  # a command that timed out has none
        status: Status = "unfinished" if code is None else "error" if code else "ok"
        return result._replace(text="\n".join(filter(None, printed)), status=status, exit_code=code)
    if kind in _OWN_TOOLS:
        code = as_integer(as_object(as_arguments(output).get("metadata")).get("exit_code"))
        return result if code is None else result._replace(status="error" if code else "ok", exit_code=code)
    return result._replace(status=_STATUSES.get(str(item.get("status")), "unknown"))
