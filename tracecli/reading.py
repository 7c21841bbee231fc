"""The commands that only read a store."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from tracecli import options, tables, terminal
from tracecli.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError
from tracestore.textfile import decode, read_text


@options.selecting
def evaluate(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help="Also exit 1 for any inconclusive trace or changed agent prompt; with a baseline, for any new entry.",
        ),
    ] = False,
    allow_empty: options.AllowEmpty = False,
    baseline: Annotated[
        Path | None, Option("--baseline", metavar="FILE", help="Fail only on what differs from this snapshot.")
    ] = None,
    update_baseline: Annotated[bool, Option("--update-baseline", help="Accept what differs.")] = False,
    everything: options.Everything = False,
    by: Annotated[
        Literal["trace", "agent", "model"] | None,
        Option("--by", help="Show the figures of each trace, agent or model. Default: of each agent on each model."),
    ] = None,
    ray: options.Ray = None,
    store: options.StorePath = None,
    style: options.ScoreFormat = None,
    output: options.Output = None,
) -> None:
    """Score stored traces, with no agent, model or network."""
    from replay.scoring import Options, evaluating
    from tracecli.reports.output import Destination
    from tracestore.opening import restarting
    from tracestore.selection import Selection

    destination = Destination.of(style, output, has_html=True)
    figures = bool(by or not rules or style == "oac")  # whoever tries out one rule should not wait for them
    chosen = Options(
        rules or (), profile, rules_dirs or (), strict, allow_empty, baseline, update_baseline, figures, ray
    )
    run = partial(evaluating, Store(store), Selection(ids or (), **selectors), chosen)
    with ExitStack() as stack:
        evaluation = restarting(lambda: stack.enter_context(run()))()
        status = destination.deliver_evaluation(evaluation, Store(store), everything, by, chosen.rules_dirs)
    raise Exit(status)


@options.selecting
def list_traces(
    selectors: options.Selectors,
    limit: Annotated[
        int | None,
        Option("--limit", metavar="N", min=0, help="At most this many; 0 for all. Default: 50 in a table, else all."),
    ] = None,
    store: options.StorePath = None,
    style: options.TableFormat = "table",
) -> None:
    """List stored traces, newest first."""
    from replay import browsing
    from tracestore.selection import Selection

    most = 50 if limit is None and style == "table" else limit or None
    listing = browsing.list_traces(Store(store), Selection(**selectors), most)
    if style in ("json", "csv"):
        terminal.emit(tables.render(style, listing.columns, listing.rows))
    elif listing.rows:
        terminal.emit(brief_table(style, [dict(zip(listing.columns, row, strict=True)) for row in listing.rows]))
    if not listing.selected:
        terminal.note("No trace is selected.")
    elif listing.selected > len(listing.rows):
        terminal.note(f"These are the newest {len(listing.rows):,} of {listing.selected:,}; --limit 0 lists all.")
    if listing.undated:
        terminal.note(f"Left out {count(listing.undated, 'undated trace')}.")


def brief_table(style: str, traces: list[dict[str, Any]]) -> Iterator[str]:
    """`traces` are rows of that view."""
    columns = ["trace", "started", "agent", "outcome", "prompts", "calls", "case or title"]
    rows = (
        [
            trace["trace_id"],
            trace["started_at"] and f"{trace['started_at'].astimezone():%Y-%m-%d %H:%M}",
            *(trace[column] for column in ("agent", "outcome", "prompts", "tool_calls")),
            f"{'replay: ' * bool(trace['replay_of'])}{trace['case_path'] or trace['title'] or ''}" or None,
        ]
        for trace in traces
    )
    return tables.render(style, columns, rows)


def show(
    trace_id: Annotated[str, Argument(metavar="TRACE_ID", help="The start of an id is enough.")],
    full: Annotated[
        bool, Option("--full", help="Also show arguments, output and model calls, and cut nothing.")
    ] = False,
    profile: options.Profile = None,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Show one trace's timeline, with its violations in place."""
    from replay import browsing
    from tracecli.timeline import lines

    timeline = browsing.timeline(Store(store), trace_id, profile)
    terminal.emit([tables.to_json(timeline._asdict(), indent=2)] if style == "json" else lines(timeline, full=full))


def sql(
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="One SELECT, or a .sql file. Default, or `-`: standard input.")
    ] = None,
    file: Annotated[Path | None, Option("--file", "-f", metavar="PATH", help="Read the query from this file.")] = None,
    profile: Annotated[
        str | None,
        Option(
            "--profile",
            metavar="NAME",
            help="Use this profile. Default: each agent's for verdicts, and `openagent` for the shared views.",
        ),
    ] = None,
    rules_dirs: options.RulesDirs = None,
    store: options.StorePath = None,
    style: options.TableFormat = "table",
) -> None:
    """Run a read-only query over traces, events, tool_calls, messages, verdicts, violations and the shared views."""
    from replay import browsing
    from tracestore.opening import restarting

    run = partial(browsing.query, Store(store), _query_text(query, file), profile, rules_dirs or ())
    with ExitStack() as stack:
        # Only until the first rows are there, since what is printed cannot be taken back.
        result = restarting(lambda: stack.enter_context(run()))()
        terminal.emit(tables.render(style, result.columns, result.rows))


def _query_text(query: str | None, file: Path | None) -> str:
    if file and query:
        raise InputError("There is both a query and --file.", "Give one of them.")
    if query and query.endswith(".sql") and (len(query.split()) == 1 or os.path.isfile(query)):
        file = Path(query)
    if file:
        return read_text(file)
    if query is None and sys.stdin.isatty():
        raise InputError("There is no query.", 'Try: trace sql "select tool, count(*) from tool_calls group by 1"')
    return decode(sys.stdin.buffer.read(), "standard input") if query is None or query == "-" else query


def verify(store: options.StorePath = None, style: options.ReportFormat = "text") -> None:
    """Read the whole store, and name any damaged or doubled file."""
    from tracestore import health
    from tracestore.store import folder_of

    found = health.verify(folder_of(Store(store)))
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
