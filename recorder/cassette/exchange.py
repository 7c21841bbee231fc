"""One request to a model's provider with its response, less what must not be stored."""

import base64
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

import pyarrow as pa

from recorder.normalize import jsontext
from recorder.normalize.blobs import describe
from recorder.secrets.values import SHORTEST_KEY
from tracestore.model.events import Json

Headers = list[tuple[str, str]]  # with names in lower case
# The provider `cut` it short or was `unreachable`; the agent `abandoned` it.
Ending = Literal["whole", "cut", "abandoned", "unreachable"]
Protocol = Literal["chat", "responses", "messages"]

_COMPACT = "/responses/compact"
_PROTOCOLS: dict[str, Protocol] = {
    "/chat/completions": "chat",
    "/responses": "responses",
    _COMPACT: "responses",
    "/messages": "messages",
}
_CONVERSATION_KEYS = {"messages", "input", "prompt", "conversation", "previous_response_id"}
_POLL = re.compile(r"(?:GET .*/responses/([^/]+)|POST .*/responses/([^/]+)/cancel)$")
_SESSION_HEADERS = (
    "x-opencode-session-id",
    "x-opencode-session",
    "x-claude-code-session-id",
    "session-id",
    "session_id",
)
_REQUEST_HEADERS = {
    *("accept", "content-type", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta"),
    *("x-opencode-parent-session-id", *_SESSION_HEADERS),
}
_RESPONSE_HEADERS = {
    *("content-type", "request-id", "x-request-id", "openai-processing-ms"),
    *("retry-after", "retry-after-ms", "x-should-retry"),
}
_PARAMETERS = ("api-version", "alt", "beta", "limit", "after", "after_id", "before_id", "order", "client_version")
_CREDENTIAL = re.compile(r"authorization|key|token|secret|sig")
_TEXT_TYPES = re.compile(r"text/|json|xml")
_LARGEST_BODY = 256 << 20
# Random letters that hide a delta's length from eavesdroppers. They would be most of a stored stream.
_PADDING = re.compile(r'(?<=[,{ ]"obfuscation":")[A-Za-z0-9]+')


class HttpRequest(NamedTuple):
    """A request as it came. `path`, with its query, is what the agent added to the provider's base URL."""

    provider: str
    method: str
    path: str
    headers: Headers
    body: bytes
    started_at: datetime | None

    def credentials(self) -> set[str]:
        """The values in the request's headers and query that look like keys."""
        query = (parameter.partition("=")[::2] for parameter in urlsplit(self.path).query.split("&"))
        values = (value.rpartition(" ")[2] for name, value in (*self.headers, *query) if _CREDENTIAL.search(name))
        return {value for value in values if len(value) >= SHORTEST_KEY}


@dataclass
class HttpResponse:
    """A response, as far as it has come. Each chunk has its time, in milliseconds after the request."""

    status: int | None = None
    headers: Headers = field(default_factory=list)
    chunks: list[tuple[int, bytes]] = field(default_factory=list)
    ending: Ending = "abandoned"


@dataclass(frozen=True)
class Exchange:
    """One request with its response. Its fields are the keys of the `exchange` column.

    `repeats` is set only in the stored form: see `codec.py`.
    """

    provider: str
    method: str
    upstream: str
    path: str
    started_at: str | None
    request_headers: dict[str, str]
    request: Json | str
    status: int | None
    headers: dict[str, str]
    ending: Ending
    body: str
    is_base64: bool
    chunk_bytes: list[int]
    chunk_ms: list[int]  # each since the one before
    repeats: Json = field(default_factory=dict)

    @classmethod
    def of(cls, call: HttpRequest, upstream: str = "", answer: HttpResponse | None = None) -> Self:
        answer = answer or HttpResponse()
        data = _decompressed(b"".join(chunk for _, chunk in answer.chunks), answer.headers)
        text = _text(data, answer.headers)
        times = [0, *(ms for ms, _ in answer.chunks)]
        address = urlsplit(upstream)
        return cls(
            provider=call.provider,
            method=call.method,
            upstream=address._replace(netloc=address.netloc.rpartition("@")[2], query="").geturl().rstrip("/"),
            path=_with_harmless_query(call.path),
            started_at=call.started_at.isoformat(timespec="microseconds") if call.started_at else None,
            request_headers={name: value for name, value in call.headers if name in _REQUEST_HEADERS},
            request=_request(_decompressed(call.body, call.headers), call.headers),
            status=answer.status,
            headers={name: value for name, value in answer.headers if name in _RESPONSE_HEADERS},
            ending=answer.ending,
            body=base64.b64encode(data).decode() if text is None else _PADDING.sub(lambda pad: "0" * len(pad[0]), text),
            is_base64=text is None,
            chunk_bytes=[len(chunk) for _, chunk in answer.chunks],
            chunk_ms=[later - earlier for earlier, later in pairwise(times)],
        )

    @property
    def route(self) -> str:
        return self.path.partition("?")[0].rstrip("/")

    @property
    def protocol(self) -> Protocol | None:
        """The model API that the request speaks; None unless it is a call to a model in one that is understood."""
        if self.method != "POST" or not _CONVERSATION_KEYS & self.fields.keys():
            return None
        return next((protocol for end, protocol in _PROTOCOLS.items() if self.route.endswith(end)), None)

    @property
    def is_compaction(self) -> bool:
        return self.route.endswith(_COMPACT)

    @property
    def polled(self) -> str | None:
        """The id of the response that the request fetches or cancels, if it does."""
        found = _POLL.match(f"{self.method} {self.route}")
        return found and (found[1] or found[2])

    @property
    def fields(self) -> Json:
        """The request's JSON body, or an empty object if it has none."""
        return jsontext.as_object(self.request)

    @property
    def session(self) -> str | None:
        return next(filter(None, map(self.request_headers.get, _SESSION_HEADERS)), None)

    @property
    def span(self) -> tuple[datetime | None, datetime | None]:
        start = jsontext.as_time(self.started_at)
        return start, start and start + timedelta(milliseconds=sum(self.chunk_ms))

    @property
    def data(self) -> bytes:
        return base64.b64decode(self.body) if self.is_base64 else self.body.encode()

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """The response's chunks, each with the milliseconds to wait before it."""
        data, starts = self.data, [0, *accumulate(self.chunk_bytes[:-1])]
        for wait, start, end in zip(self.chunk_ms, starts, [*starts[1:], len(data)], strict=False):
            yield wait, data[start:end]


def _decompressed(data: bytes, headers: Headers) -> bytes:
    """A body without its content encoding. Empty if it cannot be unpacked, since it could not be redacted."""
    encoding = dict(headers).get("content-encoding", "identity").lower()
    # Some recorders unpack a body and leave its header.
    if encoding == "identity" or data.lstrip().startswith((b'{"', b"{\n", b"data:", b"event:")):
        return data
    try:
        if encoding in ("zstd", "br"):
            stream = pa.CompressedInputStream(pa.BufferReader(data), "zstd" if encoding == "zstd" else "brotli")
            return bytes(stream.read(_LARGEST_BODY))
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, _LARGEST_BODY)
    except (OSError, zlib.error):
        return b""


def _text(data: bytes, headers: Headers) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="replace") if _TEXT_TYPES.search(dict(headers).get("content-type", "text/")) else None


def _request(data: bytes, headers: Headers) -> Json | str:
    """A request's body as JSON, or else as text.

    An upload is kept as its size and hash, without the boundary that a client draws anew for each.
    """
    media, _, boundary = dict(headers).get("content-type", "").partition("; boundary=")
    text = None if boundary else _text(data, headers)
    if text is None:
        return describe(base64.b64encode(data.replace(boundary.encode(), b"")).decode(), media)
    return jsontext.object_in(text) or text


def _with_harmless_query(path: str) -> str:
    route, _, query = path.partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if parameter.partition("=")[0] in _PARAMETERS)
    return f"{route}?{kept}" if kept else route
