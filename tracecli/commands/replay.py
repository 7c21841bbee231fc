"""The `trace replay` command."""

from typer import Exit

from tracecli.commands import options
from tracecli.commands.options import Realtime, Save, Strict
from tracecli.output import terminal
from tracecli.output.summaries import explain_gaps
from tracecli.output.terminal import count
from tracestore import Store


@options.selecting
def replay(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    strict: Strict = False,
    save: Save = False,
    realtime: Realtime = False,
    jobs: options.Jobs = 1,
    timeout: options.Timeout = None,
    everything: options.Everything = False,
    debug: options.Debug = False,
    store: options.StorePath = None,
    style: options.GateFormat = None,
    output: options.Output = None,
) -> None:
    """Run traces' cases again on the real agent, with their cassettes in place of the model, and score them."""
    from replay.runs.replay import Replay, ReplayOptions
    from tracecli.commands.destination import Destination
    from tracecli.output.summaries import note_timelines
    from tracecli.reports.replay import ReplayReport
    from tracestore.query.selection import Selection

    destination = Destination.of(style, output)
    request = ReplayOptions(Selection(ids or (), **selectors), strict, save, realtime, jobs, timeout)
    with Replay(Store(store), request, terminal.note, terminal.note if debug else None) as rerun:
        for error in rerun.errors:
            terminal.complain(error)
        with terminal.progress() as progress:
            run = rerun.run(progress)
        try:
            if save and run.recorded:
                terminal.note(f"Stored {count(len(run.recorded), 'replay')} in {rerun.target.path} as run {run.id}.")
            note_timelines(run.recorded if debug else [], rerun.target)
            status = destination.deliver(ReplayReport(rerun.score(run), everything)) if run.recorded else 2
        finally:
            explain_gaps(run, len(rerun.errors), resumable=False)
    raise Exit(2 if rerun.errors or run.errors or run.left_out else status)
