"""The `trace verify` command."""

from collections import Counter

from typer import Exit

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, safe
from tracestore import Store


def verify(store: options.StorePath = None, style: options.ReportFormat = "text") -> None:
    """Read the whole store, and name any damaged file or duplicate trace."""
    from tracestore.backends.base import backend_at
    from tracestore.query import health

    found = health.verify(backend_at(Store(store).path))
    holders: dict[str, list[str]] = {}
    for copy in found.doubled:
        holders.setdefault(copy.trace_id, []).append(str(copy.file))
    if style == "json":
        damaged = [{"file": damage.file, "problem": damage.problem} for damage in found.damaged]
        doubled = [{"trace_id": trace_id, "files": files} for trace_id, files in holders.items()]
        report = {"files": found.files, "traces": found.traces, "damaged": damaged, "doubled": doubled}
        terminal.emit([tables.to_json(report, indent=2)])
    else:
        lines = [f"{damage} {damage.remedy}" for damage in found.damaged]
        for files, traces in Counter(map(tuple, holders.values())).items():
            lines.append(
                f"{' and '.join(files)} hold {count(traces, 'doubled or deleted trace')}. Run `trace compact`."
            )
        state = f"{len(found.damaged):,} damaged, {len(holders):,} doubled" if lines else "all sound"
        terminal.emit(map(safe, [*lines, f"{count(found.traces, 'trace')} in {count(found.files, 'file')}: {state}."]))
    raise Exit(1 if found.damaged or found.doubled else 0)
