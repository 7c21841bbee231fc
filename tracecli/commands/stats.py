"""The `trace stats` command."""

from typing import Annotated, Literal

from typer import Exit, Option

from tracecli.commands import options
from tracecli.output import terminal
from tracecli.output.terminal import count
from tracestore import Store

_BY = "Group by day, week, agent, driver, model, project or rule; repeatable. Default: day."


@options.selecting
def stats(
    by: Annotated[list[str] | None, Option("--by", metavar="KEY", help=_BY)] = None,
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: Annotated[
        Literal["table", "json", "csv", "markdown"] | None, Option("--format", help=options.ROWS_FORMAT)
    ] = None,
    output: options.Output = None,
) -> None:
    """Sum up sessions, tokens, cost, active time, friction and violations.

    Each call counts where it happened, so a session may be split between days or models, and cut by --since or --until.
    """
    from replay.stats import stats
    from tracecli.commands.destination import Destination
    from tracecli.output.stats import stats_lines
    from tracestore.query.selection import Selection

    destination = Destination.for_rows(style, output)
    keys = [key for listed in by or () for key in listed.lower().replace(",", " ").split()] or ["day"]
    source = Store(store, cache=not no_cache)
    result = stats.stats(source, Selection(**selectors), keys, rules or (), profile, rules_dirs or ())
    destination.write(stats_lines(result, destination.style))
    if not result.groups:
        terminal.note("No rule applies to these traces." if result.total.traces else "No trace is selected.")
    if result.undated:
        terminal.note(f"Left out {count(result.undated, 'undated trace')}.")
    for error in result.errors:
        terminal.complain(error)
    raise Exit(2 if result.errors else 0)
