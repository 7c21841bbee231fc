"""Spans out of OTLP JSON, however the exporter spelt it."""

import base64
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from recorder.formats.logfile import Record
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text
from recorder.normalize.problems import Problems
from tracestore.model.events import Json

_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
_OTHER_SIGNALS = {"resourceLogs", "resource_logs", "resourceMetrics", "resource_metrics"}
_HEX = re.compile(r"[0-9a-fA-F]*")
_FAILED = (2, "2", "STATUS_CODE_ERROR", "ERROR")
_REDACTED = "__REDACTED__"  # what OpenInference writes in place of hidden content
_EPOCH = datetime.fromtimestamp(0, UTC)


class Span(NamedTuple):
    """One OpenTelemetry span. Times are in nanoseconds. `error` is None unless it failed."""

    place: str
    service: str | None
    trace_id: str
    id: str
    parent: str
    name: str
    start: int
    end: int
    error: str | None
    attributes: Json
    events: list[tuple[str, Json]]

    def first(self, *keys: str) -> Any:
        return next((value for key in keys if (value := self.attributes.get(key)) is not None), None)

    def text(self, *keys: str) -> str | None:
        return as_text(self.first(*keys))

    def filled_from(self, wrappers: list["Span"]) -> "Span":
        """This span, with what only the spans around it say about the same call."""
        layers = [*reversed(wrappers), self]
        return self._replace(
            attributes={key: value for span in layers for key, value in span.attributes.items()},
            events=next((span.events for span in reversed(layers) if span.events), []),
        )


def moment(nanoseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=nanoseconds // 1000)


def is_export(value: object) -> bool:
    """Whether `value` is an OTLP export of spans. Its key is not enough, since other programs have `batches` too."""
    resources = _listed(_unwrapped(value), _RESOURCES)
    is_empty = any(value == {key: []} for key in _RESOURCES)
    return is_empty or any(key in resource for resource in objects(resources) for key in (*_SCOPES, "resource"))


def spans(record: Record, problems: Problems) -> Iterator[Span]:
    with problems.noting(record.place):
        export = _unwrapped(record.value)
        if (export or record.value != {}) and not export.keys() & {*_RESOURCES, *_OTHER_SIGNALS}:
            problems.append(f"{record.place}: there is no list of spans here.")
        for resource in _listed(export, _RESOURCES):
            service = as_text(_attributes(as_object(resource.get("resource"))).get("service.name"))
            listed = (span for scope in _listed(resource, _SCOPES) for span in scope.get("spans") or ())
            for number, span in enumerate(listed, 1):
                place = f"{record.place}: span {_field(as_object(span), 'spanId') or number}"
                with problems.noting(place):
                    yield _span(span, place, service)


def _unwrapped(value: object) -> Json:
    """The export in `value`, which Tempo's second API puts under `trace`."""
    return as_object(as_object(value).get("trace") or value)


def _listed(holder: Json, keys: tuple[str, ...]) -> Any:
    return next((holder[key] for key in keys if holder.get(key)), [])


def _span(span: Json, place: str, service: str | None) -> Span:
    for key in ("traceId", "spanId", "startTimeUnixNano"):
        if _field(span, key) in (None, ""):
            raise KeyError(key)
    start = int(_field(span, "startTimeUnixNano"))
    end = max(start, int(_field(span, "endTimeUnixNano") or 0))
    if start < 0 or end >= 2**63:
        raise ValueError("its time is out of range")
    attributes = _attributes(span)
    events = [(str(event.get("name")), _attributes(event)) for event in objects(span.get("events"))]
    status, error = as_object(span.get("status")), None
    if status.get("code") in _FAILED or attributes.get("error.type"):
        thrown = next((details for name, details in events if name == "exception"), {})
        cause = status.get("message") or thrown.get("exception.message") or thrown.get("exception.type")
        error = as_text(cause or attributes.get("error.type")) or "failed"
    trace_id, span_id, parent = (_hex(_field(span, key) or "") for key in ("traceId", "spanId", "parentSpanId"))
    if not trace_id or not span_id:
        raise ValueError("its id is empty")
    name = as_text(span.get("name")) or ""
    return Span(place, service, trace_id, span_id, parent, name, start, end, error, attributes, events)


def _field(holder: Json, name: str) -> Any:
    return holder[name] if name in holder else holder.get(_snake_case(name))


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _hex(identifier: str) -> str:
    """An id in hexadecimal, also from base64. Ids are 8 or 16 bytes long, so their base64 always ends in padding."""
    if identifier.endswith("="):
        return base64.urlsafe_b64decode(identifier).hex()
    return identifier.lower() if _HEX.fullmatch(identifier) else identifier


def _attributes(holder: Json, key: str = "attributes") -> Json:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in holder.get(key) or ()}


def _value(typed: Json) -> Any:
    for kind, value in typed.items():
        if kind in ("intValue", "int_value"):
            return int(value)
        if kind in ("arrayValue", "array_value"):
            return [_value(item) for item in value.get("values") or ()]
        if kind in ("kvlistValue", "kvlist_value"):
            return _attributes(value, "values")
        return None if value == _REDACTED else value
    return None
