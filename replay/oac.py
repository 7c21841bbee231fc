"""An evaluation in the shape of OpenAgentsControl's `latest.json`, with a timeline for each test."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from recorder.opencode.variants import read_variant
from replay.results import Evaluation, TraceResult
from tracestore import Store
from tracestore.cases.casebook import Casebook
from tracestore.errors import InputError
from tracestore.events import Json
from tracestore.opening import restarting
from tracestore.project import Project
from tracestore.store import read

_MESSAGE_TYPES = {"human": "user_message", "parent": "user_message", "agent": "assistant_message"}


def latest_json(evaluation: Evaluation, store: Store) -> Json:
    """`evaluation` must have its figures."""
    project = Project.find()
    traces, timelines = _read(evaluation, store) if evaluation.traces else ([], {})
    casebook = Casebook(project)
    retried = {trace["trace_id"] for trace in traces if trace["retried"]}
    results = (result for result in evaluation.traces if result.verdict == "fail" or result.trace_id not in retried)
    tests = [_test(result, timelines[result.trace_id], casebook) for result in results]
    categories: dict[str, Json] = defaultdict(lambda: {"passed": 0, "total": 0})
    for test in tests:
        categories[test["category"]]["passed"] += test["passed"]
        categories[test["category"]]["total"] += 1
    passed = evaluation.summary.passed
    summary = {"total": len(tests), "passed": passed, "failed": len(tests) - passed}
    summary |= {"duration_ms": sum(test["duration_ms"] for test in tests)}
    return {
        "meta": _meta(traces, project),
        "summary": summary | {"pass_rate": passed / len(tests) if tests else 0},
        "by_category": categories,
        "tests": tests,
    }


@restarting
def _read(evaluation: Evaluation, store: Store) -> tuple[list[Json], dict[str, list[Json]]]:
    timelines = defaultdict(list)
    with read(store) as snapshot:
        snapshot.focus("trace_id IN (SELECT unnest(?))", [result.trace_id for result in evaluation.traces])
        for event in snapshot.records("""
            SELECT trace_id, seq, ts, kind, depth, agent, author, text, tool, args, output, status, reply FROM events
            WHERE kind IN ('message', 'reasoning', 'tool_call', 'permission', 'error') ORDER BY trace_id, seq"""):
            timelines[event["trace_id"]].append(_entry(event))
        return snapshot.records("FROM internal.scope ORDER BY started_at NULLS FIRST, trace_id"), timelines


def _meta(traces: list[Json], project: Project) -> Json:
    families = []
    for file in {trace["agent_file"] for trace in traces if trace["prompt_variant"]}:
        with suppress(InputError):  # it may have gone since
            families.append(read_variant(project.root / file, project).family)
    latest = traces[-1] if traces else {}
    moment = (latest.get("started_at") or datetime.fromtimestamp(0, UTC)).astimezone(UTC)
    meta = {
        "timestamp": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "agent": _joined(trace["trace_agent"] for trace in traces) or "unknown",
        "model": _joined(trace["trace_model"] for trace in traces) or "unknown",
        "framework_version": version("tracestore"),
        "git_commit": (latest.get("git_commit") or "")[:7],
        "prompt_variant": _joined(trace["prompt_variant"] for trace in traces),
        "model_family": _joined(families),
    }
    return {key: value for key, value in meta.items() if value}


def _test(result: TraceResult, timeline: list[Json], casebook: Casebook) -> Json:
    name, category = result.case_path or result.trace_id, "other"
    if result.case_path:
        with suppress(InputError):  # the verdict says so
            case = casebook.case(casebook.project.root / result.case_path).case
            name, category = case.id or name, case.category or category
    details = [
        {"type": v.type, "severity": v.severity, "message": v.message} | ({"expected": True} if v.expected else {})
        for v in result.violations
    ]
    severities, figures = [violation.severity for violation in result.violations], result.figures
    counts = {"total": len(details), "errors": severities.count("error"), "warnings": severities.count("warning")}
    return {
        "id": name,
        "category": category,
        "passed": result.verdict == "pass",
        "duration_ms": round((figures.seconds or 0) * 1000) if figures else 0,
        "events": len(timeline),
        "approvals": figures.approvals if figures else 0,
        "violations": counts | ({"details": details} if details else {}),
        **{key: getattr(result, key) for key in ("trace_id", "case_path", "agent", "model", "verdict", "reason")},
        "timeline": timeline,
    }


def _entry(event: Json) -> Json:
    kind = _MESSAGE_TYPES.get(event["author"], "system_message") if event["kind"] == "message" else event["kind"]
    entry: dict[str, Any] = {"type": kind, "timestamp": event["ts"] and round(event["ts"].timestamp() * 1000)}
    entry |= {key: event[key] for key in ("seq", "depth", "agent")}
    if kind == "tool_call":
        arguments = json.loads(event["args"] or "{}")  # people's scripts look for both names
        call = {"tool": event["tool"], "args": arguments, "arguments": arguments}
        return entry | call | {"status": event["status"], "output": event["output"]}
    answer = {"permission": event["tool"], "reply": event["reply"]} if kind == "permission" else {}
    return entry | {"text": event["text"]} | answer


def _joined(names: Iterable[str | None]) -> str:
    return ", ".join(sorted(set(filter(None, names))))
