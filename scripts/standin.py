"""A stand-in provider on loopback that speaks OpenAI's two protocols and Anthropic's, and streams as they do."""

import gzip
import json
import random
import re
import string
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

Json = dict[str, Any]

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 40, 7
_TOKEN = re.compile(r"\s*\w{1,7}|\s*[^\w\s]{1,3}|\s+")


@dataclass
class Says:
    """One reply that the stand-in is to give.

    In `calls`, `$ROOT` is the folder that the system prompt names, and `$TASK` the latest subagent's id.
    `after_first` runs when the first chunk has been sent. `cut` drops the connection after so many chunks.
    """

    text: str = ""
    calls: Sequence[tuple[str, Json]] = ()
    thinking: str = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut: int | None = None
    pause: Callable[[], float] = float
    after_first: Callable[[], object] = object
    compressed: bool = False


class Seen(NamedTuple):
    """A request that the stand-in got, with the chunks that it sent back."""

    path: str
    headers: dict[str, str]
    body: Json
    chunks: list[bytes]


class StandIn(ThreadingHTTPServer):
    """A model provider that gives prepared replies, from one queue or from several named lanes.

    A request takes the next reply of the lane whose name stands last in its prompts, else the next of `replies`.
    """

    def __init__(self, *replies: Says, **lanes: Sequence[Says]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lanes = {name: deque(each) for name, each in {"": replies, **lanes}.items()}
        self.seen: list[Seen] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def next_reply(self, request: Json) -> Says:
        listed = request.get("messages", request.get("input"))
        own = [each for each in listed if each.get("role") == "user"] if isinstance(listed, list) else [listed]
        prompts = (
            json.dumps([each for each in own if "tool_result" not in str(each)]) if self.lanes.keys() - {""} else ""
        )
        lane = self.lanes[max(self.lanes, key=lambda name: prompts.rfind(name) if name else 0)]
        return lane.popleft() if lane else Says("The stand-in has no reply left.", status=400)


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(raw)
        with self.server.lock:
            says = self.server.next_reply(request)
            self.server.seen.append(
                seen := Seen(self.path, {k.lower(): v for k, v in self.headers.items()}, request, [])
            )
            reply = _Reply(says, len(self.server.seen), request["model"], raw)
        speak = {"completions": reply.chat, "responses": reply.responses, "messages": reply.messages}
        whole, events = speak[self.path.partition("?")[0].rpartition("/")[2]]()
        if says.status != 200:
            whole = {"type": "error", "error": {"type": "api_error", "message": says.text}}
        is_stream = bool(request.get("stream")) and says.status == 200
        with suppress(ConnectionError):
            self.send_response(says.status)
            headers = {"Content-Type": "text/event-stream" if is_stream else "application/json", **says.headers}
            headers |= {"Content-Encoding": "gzip"} if says.compressed else {}
            for name, value in (
                headers | {"Transfer-Encoding": "chunked", "Request-Id": f"req_{reply.number}"}
            ).items():
                self.send_header(name, value)
            self.end_headers()
            chunks = map(_frame, events) if is_stream else iter([json.dumps(whole).encode()])
            self._stream(iter([gzip.compress(b"".join(chunks))]) if says.compressed else chunks, says, seen)

    def _stream(self, chunks: Iterator[bytes], says: Says, seen: Seen) -> None:
        for number, chunk in enumerate(chunks):
            if number == says.cut:
                self.close_connection = True
                return
            if number and (pause := says.pause()):
                time.sleep(pause)
            seen.chunks.append(chunk)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if not number:
                says.after_first()
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_: Any) -> None:
        """Log nothing."""


def _frame(event: Json | str) -> bytes:
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event, separators=(',', ':'))}\n\n".encode()


def _padding(token: str) -> Json:
    """The random letters with which OpenAI pads each delta, unless a client asks it not to."""
    return {"obfuscation": "".join(random.choices(string.ascii_letters + string.digits, k=-len(token) % 16))}


class _Reply:
    """A reply in each protocol, both as one document and as events, which come a token at a time."""

    def __init__(self, says: Says, number: int, model: str, request: bytes) -> None:
        self.says, self.number, self.model = says, number, model
        self.calls = []
        for index, (name, arguments) in enumerate(says.calls):
            text = json.dumps(arguments)
            for mark, pattern in (("$ROOT", rb"Working directory: ([^\\\"]+)"), ("$TASK", rb"\b(ses_\w{26})\b(?!\")")):
                text = text.replace(mark, re.findall(pattern, request)[-1].decode()) if mark in text else text
            self.calls.append((f"call_{number}_{index}", name, text))

    def chat(self) -> tuple[Json, Iterator[Json | str]]:
        says, finish = self.says, "tool_calls" if self.calls else "stop"
        common = {"id": f"chatcmpl-{self.number}", "created": 1, "model": self.model}
        usage: Json = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        usage |= {
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        }
        calls = [{"id": id_, "type": "function", "function": {"name": n, "arguments": a}} for id_, n, a in self.calls]
        message = {"role": "assistant", "content": says.text or None} | ({"tool_calls": calls} if calls else {})

        def chunk(delta: Json, token: str = "", finish: str | None = None) -> Json:
            choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
            return common | {"object": "chat.completion.chunk", "choices": [choice]} | _padding(token)

        def events() -> Iterator[Json | str]:
            yield chunk({"role": "assistant", "content": ""})
            for name, text in (("reasoning_content", says.thinking), ("content", says.text)):
                yield from (chunk({name: token}, token) for token in _TOKEN.findall(text))
            for index, (call_id, name, arguments) in enumerate(self.calls):
                function = {"name": name, "arguments": ""}
                yield chunk({"tool_calls": [{"index": index, "id": call_id, "type": "function", "function": function}]})
                for token in _TOKEN.findall(arguments):
                    yield chunk({"tool_calls": [{"index": index, "function": {"arguments": token}}]}, token)
            yield from (chunk({}, finish=finish), chunk({}) | {"choices": [], "usage": usage}, "[DONE]")

        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return common | {"object": "chat.completion", "choices": choices, "usage": usage}, events()

    def responses(self) -> tuple[Json, Iterator[Json | str]]:
        says, items = self.says, list[Json]()
        if says.thinking:
            summary = [{"type": "summary_text", "text": says.thinking}]
            items.append({"type": "reasoning", "id": f"rs_{self.number}", "summary": summary, "encrypted_content": "x"})
        if says.text:
            content = [{"type": "output_text", "text": says.text, "annotations": []}]
            items.append({"type": "message", "id": f"msg_{self.number}", "role": "assistant", "content": content})
        for call_id, name, arguments in self.calls:
            call = {"id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": arguments}
            items.append({"type": "function_call", **call, "status": "completed"})
        usage: Json = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        usage |= {
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        begun = {"id": f"resp_{self.number}", "object": "response", "created_at": 1, "model": self.model, "output": []}
        whole = begun | {"status": "completed", "output": items, "usage": usage}

        def deltas(kind: str, text: str, place: Json) -> Iterator[Json]:
            for token in _TOKEN.findall(text):
                yield {"type": f"response.{kind}.delta", **place, "delta": token, **_padding(token)}
            yield {"type": f"response.{kind}.done", **place, "arguments" if "call" in kind else "text": text}

        def events() -> Iterator[Json]:
            yield {"type": "response.created", "response": begun}
            for index, item in enumerate(items):
                place = {"item_id": item["id"], "output_index": index}
                empty = {name: type(item[name])() for name in ("content", "summary", "arguments") if name in item}
                yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
                if item["type"] == "function_call":
                    yield from deltas("function_call_arguments", item["arguments"], place)
                elif item["type"] == "reasoning":
                    yield from deltas("reasoning_summary_text", says.thinking, place | {"summary_index": 0})
                else:
                    place["content_index"] = 0
                    yield {"type": "response.content_part.added", **place, "part": item["content"][0] | {"text": ""}}
                    yield from deltas("output_text", says.text, place)
                yield {"type": "response.output_item.done", "output_index": index, "item": item}
            yield {"type": "response.completed", "response": whole}

        return whole, (event | {"sequence_number": number} for number, event in enumerate(events()))

    def messages(self) -> tuple[Json, Iterator[Json | str]]:
        says, stop = self.says, "tool_use" if self.calls else "end_turn"
        streamed: list[tuple[Json, str, str]] = []  # each block as it starts, and its text with that text's name
        if says.thinking:
            streamed.append(({"type": "thinking", "thinking": "", "signature": "c2lnbmVk"}, "thinking", says.thinking))
        if says.text:
            streamed.append(({"type": "text", "text": ""}, "text", says.text))
        for call_id, name, arguments in self.calls:
            streamed.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, "partial_json", arguments))
        usage = {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        begun = {"id": f"msg_{self.number}", "type": "message", "role": "assistant", "model": self.model}

        def events() -> Iterator[Json | str]:
            yield {"type": "message_start", "message": begun | {"content": [], "usage": usage | {"output_tokens": 1}}}
            for index, (block, name, text) in enumerate(streamed):
                yield {"type": "content_block_start", "index": index, "content_block": block}
                kind = "input_json_delta" if name == "partial_json" else f"{name}_delta"
                for token in _TOKEN.findall(text):
                    yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: token}}
                if name == "thinking":
                    delta = {"type": "signature_delta", "signature": block["signature"]}
                    yield {"type": "content_block_delta", "index": index, "delta": delta}
                yield {"type": "content_block_stop", "index": index}
            yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
            yield {"type": "message_stop"}

        content = [b | ({"input": json.loads(text)} if "input" in b else {name: text}) for b, name, text in streamed]
        return begun | {
            "content": content,
            "stop_reason": stop,
            "usage": usage | {"output_tokens": OUTPUT_TOKENS},
        }, events()
