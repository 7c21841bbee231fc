"""The `trace evaluate` command."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from tracecli.commands import options
from tracestore import Store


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
            help="Also exit 1 for any inconclusive trace, changed instruction file or case with no trace; with a "
            "baseline, for any new entry.",
        ),
    ] = False,
    allow_empty: options.AllowEmpty = False,
    baseline: Annotated[
        Path | None, Option("--baseline", metavar="FILE", help="Fail only on what differs from this baseline.")
    ] = None,
    update_baseline: Annotated[bool, Option("--update-baseline", help="Write the verdicts to the baseline.")] = False,
    everything: options.Everything = False,
    by: Annotated[
        Literal["trace", "agent", "model"] | None,
        Option("--by", help="Show metrics for each trace, agent or model. Default: each agent on each model."),
    ] = None,
    ray: options.Ray = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.ScoreFormat = None,
    output: options.Output = None,
) -> None:
    """Score stored traces, with no agent, model or network."""
    from replay.evaluation.evaluate import evaluating
    from replay.evaluation.options import EvaluateOptions
    from tracecli.commands.destination import Destination
    from tracestore.query.selection import Selection
    from tracestore.query.snapshot import restarting

    destination = Destination.of(style, output, has_html=True)
    figures = bool(by or not rules or style == "oac")  # whoever tries out one rule should not wait for them
    chosen = EvaluateOptions(
        rules or (), profile, rules_dirs or (), strict, allow_empty, baseline, update_baseline, figures, ray
    )
    run = partial(evaluating, Store(store, cache=not no_cache), Selection(ids or (), **selectors), chosen)
    with ExitStack() as stack:
        evaluation = restarting(lambda: stack.enter_context(run()))()
        status = destination.deliver_evaluation(evaluation, Store(store), everything, by, chosen.rules_dirs)
    raise Exit(status)
