"""A benchmark of importing logs of a gigabyte: the time against parsing them, and the memory against their size."""

import base64
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from measuring import TRACE, measure, parsing

Lines = Iterator[dict[str, Any]]
_START = datetime(2026, 1, 1, tzinfo=UTC)
_random = random.Random(0)
_WORDS = ["".join(_random.choices("abcdefghijklmnopqrstuvwxyz", k=_random.randint(2, 9))) for _ in range(5_000)]


def _prose(words: int) -> str:
    return " ".join(_random.choices(_WORDS, k=words))


def _time(step: int) -> str:
    return (_START + timedelta(seconds=step)).isoformat()


def codex_with_pictures() -> Lines:
    meta = {"id": "pictures", "timestamp": _time(0), "cwd": "/project"}
    yield {"timestamp": _time(0), "type": "session_meta", "payload": meta}
    picture = "data:image/png;base64," + base64.b64encode(_random.randbytes(3 << 20)).decode()
    for step in count():
        call = {"type": "function_call", "name": "view_image", "arguments": '{"path": "a.png"}'}
        output = {"type": "function_call_output", "output": [{"type": "input_image", "image_url": picture}]}
        for item in (call, output):
            yield {"timestamp": _time(step), "type": "response_item", "payload": item | {"call_id": f"c{step}"}}


def claude_code(words: int) -> Lines:
    for step in count():
        common = {"sessionId": "long", "cwd": "/project", "timestamp": _time(step), "isSidechain": False}
        call = {"type": "tool_use", "id": f"t{step}", "name": "Bash", "input": {"command": f"cat src/{step}.py"}}
        reply = {"id": f"m{step}", "model": "m", "content": [call], "usage": {"input_tokens": 9, "output_tokens": 1}}
        result = {"type": "tool_result", "tool_use_id": f"t{step}", "content": _prose(words)}
        yield common | {"type": "assistant", "uuid": f"a{step}", "message": reply}
        yield common | {"type": "user", "uuid": f"u{step}", "message": {"role": "user", "content": [result]}}


def chats() -> Lines:
    while True:
        yield {"messages": [{"role": role, "content": _prose(200)} for role in ("user", "assistant") * 4]}


SHAPES: dict[str, Callable[[], Lines]] = {
    "Codex, one session of pictures": codex_with_pictures,
    "Claude Code, one session of 50 kB outputs": lambda: claude_code(8_000),
    "Claude Code, one session of 2 kB outputs": lambda: claude_code(300),
    "message lists, 10 kB each": chats,
}


def main(megabytes: int) -> None:
    print(f"{f'{megabytes:,} MB of':<44}{'import':>8}{'times parsing':>15}{'memory':>9}{'again':>8}")
    for name, lines in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log.jsonl")
            with log.open("wb") as stream:
                for line in lines():
                    if stream.write(json.dumps(line).encode() + b"\n") and stream.tell() >= megabytes << 20:
                        break
            parsed, _ = parsing(log)
            command = (*TRACE, "import", str(log), "--store", f"{folder}/store")
            (first, memory), (again, _) = measure(*command), measure(*command)
            print(f"{name:<44}{first:>6.0f} s{first / parsed:>15.0f}{memory:>6.0f} MB{again:>6.1f} s", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1024)
