"""An evaluation in the shape of OpenAgentsControl's `latest.json`, with a timeline for each test."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from operator import itemgetter
from typing import Any

from replay.evaluation.results import Evaluation, TraceResult
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.config.variants import read_variant
from tracestore.errors import InputError
from tracestore.model.events import Json
from tracestore.query.snapshot import Snapshot

_PAGE = 500  # traces, whose outputs are all in memory
_MESSAGE_TYPES = {"human": "user_message", "parent": "user_message", "agent": "assistant_message"}


def latest_json(evaluation: Evaluation, snapshot: Snapshot) -> Json:
    """The document.

    `evaluation` must have its figures, and `snapshot` its traces. `tests` are read as they are needed.
    """
    project = Project.find()
    loader = CaseLoader(project)
    retried = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM store.selected WHERE retried")}

    def results() -> Iterator[TraceResult]:
        return (result for result in evaluation.traces if result.verdict == "fail" or result.trace_id not in retried)

    categories: dict[str, Json] = defaultdict(lambda: {"passed": 0, "total": 0})
    total = duration = 0
    for test in (_test(result, [], loader) for result in results()):
        categories[test["category"]]["passed"] += test["passed"]
        categories[test["category"]]["total"] += 1
        total, duration = total + 1, duration + test["duration_ms"]
    passed = evaluation.summary.passed
    summary = {"total": total, "passed": passed, "failed": total - passed, "duration_ms": duration}
    return {
        "meta": _meta(snapshot, project),
        "summary": summary | {"pass_rate": passed / total if total else 0},
        "by_category": categories,
        "tests": _tests(results(), snapshot, loader),
    }


def _tests(results: Iterator[TraceResult], snapshot: Snapshot, loader: CaseLoader) -> Iterator[Json]:
    while page := list(islice(results, _PAGE)):
        snapshot.focus("trace_id IN (SELECT unnest(?))", [result.trace_id for result in page])
        columns, rows = snapshot.stream("""
            SELECT trace_id, seq, ts, kind, depth, agent, author, text, tool, args, output, status, reply FROM events
            WHERE kind IN ('message', 'reasoning', 'tool_call', 'permission', 'error')""")
        timelines = defaultdict(list)
        for row in rows:
            timelines[row[0]].append(_entry(dict(zip(columns, row, strict=True))))
        for result in page:
            yield _test(result, sorted(timelines.pop(result.trace_id, []), key=itemgetter("seq")), loader)


def _meta(snapshot: Snapshot, project: Project) -> Json:
    traces = snapshot.records(
        "SELECT DISTINCT trace_agent, trace_model, prompt_variant, agent_file FROM store.selected"
    )
    newest = "SELECT started_at, git_commit FROM store.selected ORDER BY started_at DESC NULLS LAST, trace_id DESC"
    families = []
    for file in {trace["agent_file"] for trace in traces if trace["prompt_variant"]}:
        with suppress(InputError):  # it may have gone since
            families.append(read_variant(project.root / file, project).family)
    latest = next(iter(snapshot.records(f"{newest} LIMIT 1")), {})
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


def _test(result: TraceResult, timeline: list[Json], loader: CaseLoader) -> Json:
    name, category = result.case_path or result.trace_id, "other"
    if result.case_path:
        with suppress(InputError):  # the verdict says so
            case = loader.case(loader.project.root / result.case_path).case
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
