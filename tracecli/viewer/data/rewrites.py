"""What a write over a file changed, where the log has no patch but shows the earlier text, as OpenCode's does."""

import json
import re
from collections.abc import Mapping
from typing import Any

from tracecli.viewer.data.edits import as_patch, replaces_unknown_text, texts_of
from tracestore.query.snapshot import Snapshot

_NUMBERED = re.compile(r"(?m)^(?:<content>)?0*(\d+)[:|] ?(.*)")
_END_OF_FILE = re.compile(r"(?m)^\(End of file - total (\d+) lines\)")
_EARLIER = """
    SELECT seq, tool, status, args, output FROM events
    WHERE seq < $1 AND kind = 'tool_call' AND status <> 'denied' AND (
        $2 IN [file.path FOR file IN files IF file.op <> 'read' OR tool = 'read']
        OR len([touch FOR touch IN touches IF touch.op <> 'read' AND (touch.path = $2 OR NOT touch.is_certain)]) > 0)
    ORDER BY seq"""


def patch_of(snapshot: Snapshot, event: Mapping[str, Any]) -> str | None:
    """The patch of such a write, against the file as the trace last showed it whole."""
    if not (replaces_unknown_text(event) and event["status"] == "ok" and event["files"]):
        return None
    text, since = None, 0
    for seq, tool, status, args, output in snapshot.rows(_EARLIER, event["seq"], event["files"][0]["path"]):
        if status == "error" and tool != "bash":
            continue
        old, new = texts_of(json.loads(args or "{}"))
        if tool == "read":
            text, since = (whole, seq) if (whole := _whole_file(output or "")) is not None else (text, since)
        elif tool == "edit" and text and old and new is not None and text.count(old) == 1:
            text, since = text.replace(old, new), seq
        else:
            text, since = new if tool == "write" else None, seq
    _, written = texts_of(json.loads(event["args"] or "{}"))
    return None if text is None or written is None else f"against the file as of #{since}\n{as_patch(text, written)}"


def _whole_file(output: str) -> str | None:
    lines, end = _NUMBERED.findall(output), _END_OF_FILE.search(output)
    is_whole = end and [int(number) for number, _ in lines] == list(range(1, int(end[1]) + 1))
    return "\n".join(line for _, line in lines) + "\n" if is_whole else None
