"""The `trace diff` command."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracestore import Store

_VERSION = "A git ref, a folder of rules, or another checkout."


@options.selecting
def diff(
    old: Annotated[str, Argument(metavar="OLD", help=_VERSION)] = "HEAD",
    new: Annotated[str | None, Argument(metavar="NEW", help="The same. Default: the working tree.")] = None,
    ids: Annotated[list[str] | None, Option("--trace", metavar="ID", help="Only this trace; repeatable.")] = None,
    *,
    selectors: options.Selectors,
    rules: options.Rules = None,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    fail_on: Annotated[
        Literal["flip", "regression", "never"], Option("--fail-on", help="What makes the exit status 1.")
    ] = "flip",
    allow_empty: options.AllowEmpty = False,
    everything: options.Everything = False,
    ray: options.Ray = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """List the verdicts and violations that differ between two versions of the rules."""
    import replay
    from tracecli.commands.destination import Destination
    from tracecli.reports.diff import DiffReport

    destination = Destination.of(style, output)
    result = replay.diff(
        old,
        new,
        store=Store(store, cache=not no_cache),
        ids=ids or (),
        **selectors,
        rules=rules or (),
        profile=profile,
        rules_dirs=rules_dirs or (),
        allow_empty=allow_empty,
        fail_on=fail_on,
        ray=ray,
    )
    raise Exit(destination.deliver(DiffReport(result, everything)))
