"""The `trace judge` command."""

import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError


@options.selecting
def judge(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    rules: Annotated[
        list[str] | None,
        Option("--rule", metavar="NAME", help="Ask only for this policy, and not about unclear replies; repeatable."),
    ] = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    max_cost: Annotated[
        float | None,
        Option("--max-cost", metavar="USD", min=0, help="Send no question that is likely to take the cost past this."),
    ] = None,
    jobs: Annotated[int, Option("--jobs", "-j", metavar="N", min=1, help="Ask this many questions at once.")] = 4,
    yes: options.Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Count the questions and their cost, and stop.")] = False,
    scores: Annotated[
        Path | None, Option("--import", metavar="FILE", help="Store the scores in this JSON Lines file instead.")
    ] = None,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Ask a model about judged policies and unclear replies, and store its answers beside the traces."""
    from replay.judging.plan import planned
    from replay.judging.run import JudgingRun
    from tracecli.output import judging
    from tracestore.config.project import ADD_A_PRICE
    from tracestore.query.selection import Selection

    selection = Selection(ids or (), **selectors)
    if max_cost is not None and math.isnan(max_cost):
        raise InputError("--max-cost is no number.", "Give it in US dollars, as in --max-cost 2.50.")
    if scores:
        if selection != Selection() or rules or profile or rules_dirs or dry_run or max_cost is not None:
            raise InputError("--import stores the whole file, and asks no model.", "Leave out the other options.")
        return _import(Store(store), scores, style)

    reading = terminal.progress_bar("Reading", of_bytes=False)
    with planned(Store(store), selection, rules or (), profile, rules_dirs or (), reading) as plan:
        for error in plan.errors:
            terminal.complain(error)
        if dry_run:
            terminal.emit(
                [tables.to_json(judging.forecast_facts(plan), indent=2)] if style == "json" else judging.forecast(plan)
            )
            raise Exit(2 if plan.errors else 0)
        if plan.requests:
            terminal.note_lines(judging.forecast(plan))
            plan.provider.require_key()
            if max_cost is not None and plan.likely_cost is None:
                raise InputError(f"--max-cost needs the price of {plan.model}.", ADD_A_PRICE)
            if not yes and not sys.stdin.isatty():
                raise InputError("Nothing was sent, as there is no terminal to ask at.", "Pass --yes.")
            if not yes:
                terminal.confirm(f"Send the traces to {plan.provider.host}?", "Nothing was sent.")
        with terminal.progress() as tell:
            result = JudgingRun(plan, jobs, max_cost, judging.teller(tell), tell).run()
    terminal.emit([tables.to_json(result, indent=2)] if style == "json" else judging.outcome(result))
    if result.stopped:
        terminal.complain(f"{result.stopped}\nThe answers so far are kept. Run this again for the rest.")
    is_whole = not (result.unasked or plan.errors or any(each.verdict == "unknown" for each in result.answers))
    raise Exit(0 if is_whole else 2)


def _import(store: Store, file: Path, style: options.ReportStyle) -> None:
    from replay.judging.scores import import_scores

    scores, new = import_scores(store, file)
    done = safe(f"{count(scores, 'score')}: {new:,} new. Store: {store.path}")
    terminal.emit([tables.to_json({"scores": scores, "new": new}, indent=2) if style == "json" else done])
