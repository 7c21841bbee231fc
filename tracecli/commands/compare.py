"""The `trace compare` command."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracestore import Store

_SIDE = (
    "A run, driver, agent, model, git ref, prompt variant or trace; a prefix such as `model:` says which. "
    "Or a period: before:WHEN, after:WHEN or START..END."
)
_FAIL_ON = (
    "When to exit 1. `regression`: a case passes less often in B. `significant`: by more than chance. "
    "With periods, both mean that a rule is violated more often by more than chance."
)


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
        Literal["regression", "significant", "never"], Option("--fail-on", help=_FAIL_ON)
    ] = "regression",
    everything: options.Everything = False,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """Compare two runs, drivers, agents, models or commits case by case, or two periods rule by rule."""
    from replay.comparisons import compare, periods
    from tracecli.commands.destination import Destination
    from tracecli.reports.comparison import ComparisonReport
    from tracecli.reports.periods import PeriodReport
    from tracestore.query.selection import Selection

    destination, words = Destination.of(style, output), (first, second)
    asked = (words, Store(store, cache=not no_cache), Selection(**selectors), rules or (), profile, rules_dirs or ())
    if any(map(periods.is_period, words)):
        raise Exit(destination.deliver(PeriodReport(periods.compare_periods(*asked, fail_on), everything)))
    raise Exit(destination.deliver(ComparisonReport(compare.compare(*asked, fail_on), everything)))
