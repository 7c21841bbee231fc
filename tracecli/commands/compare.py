"""The `trace compare` command."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracestore import Store

_SIDE = "A run, driver, agent, model, git ref, prompt variant or trace; a prefix such as `model:` says which."


@options.selecting
def compare(
    first: Annotated[str, Argument(metavar="A", help=_SIDE)],
    second: Annotated[str, Argument(metavar="B", help="The same.")],
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    fail_on: Annotated[
        Literal["regression", "never"],
        Option("--fail-on", help="Whether to exit 1 if a case passes less often in B."),
    ] = "regression",
    everything: options.Everything = False,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """Compare two runs, drivers, agents, models or commits, case by case."""
    from replay.comparisons import compare
    from tracecli.commands.destination import Destination
    from tracecli.reports.comparison import ComparisonReport
    from tracestore.query.selection import Selection

    destination = Destination.of(style, output)
    result = compare.compare(
        (first, second),
        Store(store, cache=not no_cache),
        Selection(**selectors),
        rules or (),
        profile,
        rules_dirs or (),
        fail_on != "never",
    )
    raise Exit(destination.deliver(ComparisonReport(result, everything)))
