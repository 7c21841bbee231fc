"""The import and export of vcrpy's cassettes. One file is one trace, made from the calls to a model in it."""

import io
import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import yaml

from recorder.cassette.codec import Packer, add_cassette, exchanges_of, unpack, warn_of_marks
from recorder.cassette.exchange import Exchange, Headers, HttpRequest, HttpResponse
from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile
from recorder.normalize import jsontext
from recorder.normalize.ids import content_id
from recorder.normalize.jsontext import as_object
from recorder.proxy.model_calls import bears_on_calls
from recorder.proxy.trace_builder import transcribe
from tracestore.errors import InputError
from tracestore.model.arrow import compact_json
from tracestore.model.events import Json, Trace
from tracestore.userfiles import yamlfile

log = logging.getLogger(__name__)

_INTERACTIONS = re.compile(rb"""(?m)(?:^|[{,])[ \t\r]*["']?interactions["']?\s*:""")
_ALIAS = re.compile(r"[\s\[,]\*\w+[ \t\r]*[,\]}\n]")
_MODEL_URL = re.compile(rb"""ur[il]["']?\s*:\s*["']?http\S*/(?:chat/completions|responses|messages)\b""")
_OURS = "tracestore"  # a key of a response, which vcrpy carries along
_REMEDY = "Check that vcrpy itself can load it."


def survey(file: LogFile) -> list[SessionInfo] | None:
    return [SessionInfo()] if is_cassette(file) and any(file.matches(_MODEL_URL, b"http")) else None


def is_cassette(file: LogFile) -> bool:
    return b"request" in file.head and bool(_INTERACTIONS.search(file.head))


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    for file in (context.open(each.path) for each in logs):
        packer, stored, trace_id = Packer(), [], ""
        for number, interaction in enumerate(_interactions(file), 1):
            with context.problems.noting(f"{file.name}: interaction {number}"):
                call, upstream, answer = _exchange(interaction["request"], interaction["response"])
                if bears_on_calls(Exchange.of(call)):
                    stored.append(packer.pack(call, upstream, answer))
                    trace_id = trace_id or _text(as_object(interaction["response"].get(_OURS)).get("trace_id"))
                elif call.method != "GET" and _MODEL_URL.search(f"uri: {upstream}{call.path}".encode()):
                    log.warning("%s: interaction %s is no POST with messages, and was left out.", file.name, number)
        content = content_id(stored)
        if stored and context.claim(trace_id or content, file.name, content):
            trace = Trace(trace_id or content, "vcr", title=_text(os.fsencode(file.path.name)))
            transcribe(trace, unpack(stored))
            add_cassette(trace, ((exchange, None) for exchange in stored))
            yield trace


def cassette(trace: Trace) -> Json:
    """The vcrpy cassette of `trace`.

    Requests are in the order in which they were made, which is how vcrpy tells those to one URL apart.
    """
    warn_of_marks(trace.trace_id, exchanges := exchanges_of(trace))
    answered = (exchange for exchange in exchanges if exchange.status)
    return {"interactions": [_interaction(exchange, trace.trace_id) for exchange in answered], "version": 1}


def as_yaml(document: Json) -> str:
    from vcr.serializers import yamlserializer  # loading vcrpy takes a third of a second

    return str(yamlserializer.serialize(document))


def _interaction(exchange: Exchange, trace_id: str) -> Json:
    request, reason = exchange.request, ""
    with suppress(ValueError):
        reason = HTTPStatus(exchange.status or 0).phrase
    ours = {"trace_id": trace_id, "started_at": exchange.started_at, "ending": exchange.ending}
    ours["chunks"] = " ".join(f"{wait}:{len(chunk)}" for wait, chunk in exchange.chunks())
    return {
        "request": {
            "method": exchange.method,
            "uri": exchange.upstream + exchange.path,
            "headers": {name: [value] for name, value in exchange.request_headers.items()},
            "body": request if isinstance(request, str) else compact_json(request),
        },
        "response": {
            "status": {"code": exchange.status, "message": reason},
            "headers": {name: [value] for name, value in exchange.headers.items()},
            "body": {"string": exchange.data if exchange.is_base64 else exchange.body},
            _OURS: ours,
        },
    }


def _interactions(file: LogFile) -> list[Any]:
    from vcr.serializers import yamlserializer

    data = file.whole()
    if data.lstrip().startswith((b"{", b"[")):
        document = jsontext.loads(data)
    else:
        try:
            yamlfile.check_depth(text := data.decode(errors="replace"), file.name)
            if _ALIAS.search(text):
                yamlfile.check_aliases(text, file.name)
            document = yamlserializer.deserialize(text)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{file.name}:{line}: not a valid cassette: {error.problem}.", _REMEDY) from error
        except (yaml.YAMLError, LookupError) as error:
            raise InputError(f"{file.name}: not a valid cassette: {error}", _REMEDY) from error
    if not isinstance(interactions := as_object(document).get("interactions"), list):
        raise InputError(f"{file.name}: a cassette is one object with a list of `interactions`.", _REMEDY)
    return interactions


def _exchange(request: Json, response: Json) -> tuple[HttpRequest, str, HttpResponse]:
    """An interaction as its request, base URL and response. Before version 6, vcrpy had other keys for httpx's."""
    url, headers, ours = urlsplit(request["uri"]), _headers(response.get("headers")), as_object(response.get(_OURS))
    status = response["status_code"] if "status_code" in response else response["status"]["code"]
    data = _bytes(response["content"] if "content" in response else response["body"]["string"])
    answer, elapsed, start = HttpResponse(int(status), headers, ending="whole"), 0, 0
    for wait, size in re.findall(r"(\d{1,9}):(\d+)", _text(ours.get("chunks"))):
        answer.chunks.append((elapsed := elapsed + int(wait), data[start : (start := start + int(size))]))
    if data[start:]:
        answer.chunks.append((elapsed, data[start:]))
    if ours.get("ending") in ("cut", "abandoned", "unreachable"):
        answer.ending = ours["ending"]
    path = url.path + (f"?{url.query}" if url.query else "")
    began = jsontext.as_time(ours.get("started_at")) or _date(dict(headers).get("date"))
    sent = _headers(request.get("headers")), _bytes(request.get("body"))
    return (
        HttpRequest(url.hostname or "", _text(request["method"]).upper(), path, *sent, began),
        f"{url.scheme}://{url.netloc}",
        answer,
    )


def _headers(headers: object) -> Headers:
    listed = ((name, values if isinstance(values, list) else [values]) for name, values in as_object(headers).items())
    return [(str(name).lower(), _text(value)) for name, values in listed for value in values[:1]]


def _bytes(value: object) -> bytes:
    if isinstance(value, io.BytesIO):
        return value.getvalue()
    if isinstance(value, Iterator):
        return b"".join(bytes(piece) for piece in value if isinstance(piece, bytes))
    if isinstance(value, dict | list | tuple):  # what aiohttp was given as `json`
        return compact_json(value).encode(errors="replace")
    return value if isinstance(value, bytes) else b"" if value is None else str(value).encode(errors="replace")


def _text(value: object) -> str:
    return _bytes(value).decode(errors="replace")


def _date(header: str | None) -> datetime | None:
    try:
        return jsontext.as_time(parsedate_to_datetime(header or "").isoformat())
    except ValueError:
        return None


FORMAT = Format("vcr", survey, read)
