"""The `trace record` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from tracecli.commands import options
from tracecli.commands.attach import follow, refuse_case_options
from tracecli.output import tables, terminal
from tracecli.output.summaries import explain_gaps, note_timelines
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError, suggest

if TYPE_CHECKING:
    from recorder.drivers.job import Job
    from recorder.run.runner import Recorded, Run
    from tracecli.commands.destination import Destination


Names = list[str] | None


def record(
    context: Context,
    cases: Annotated[
        list[Path] | None, Argument(metavar="CASE", help="Case files, FILE#ID, suites or folders. Default: evals/.")
    ] = None,
    patterns: Annotated[
        Names,
        Option("--pattern", metavar="GLOB", help="Only these, below evals/agents or an agent's tests; repeatable."),
    ] = None,
    suites: Annotated[
        Names, Option("--suite", metavar="NAME", help="Only this JSON suite's cases; repeatable.")
    ] = None,
    core: Annotated[bool, Option("--core", help="The same as --suite core.")] = False,
    tags: Annotated[Names, Option("--tag", metavar="TAG", help="Only cases with this tag; repeatable.")] = None,
    drivers: Annotated[
        Names,
        Option("--driver", metavar="NAME", help="Run on opencode, claude-code, codex or command; repeatable."),
    ] = None,
    agents: Annotated[
        Names, Option("--agent", metavar="NAME", help="Run this agent's cases and the shared ones on it; repeatable.")
    ] = None,
    subagent: Annotated[
        str | None, Option("--subagent", metavar="NAME", help="Run this subagent's cases on it alone.")
    ] = None,
    delegate: Annotated[bool, Option("--delegate", help="Reach the subagent through its parent, or --agent.")] = False,
    models: Annotated[
        Names, Option("--model", metavar="MODEL", help="Use this model, whatever the cases say; repeatable.")
    ] = None,
    variant: Annotated[
        str | None, Option("--prompt-variant", metavar="NAME", help="Use this prompt from .opencode/prompts/.")
    ] = None,
    timeout: options.Timeout = None,
    scripted: Annotated[
        bool, Option("--scripted", help="Play the replies in NAME.script.yaml in place of a model; needs no key.")
    ] = False,
    cassette: Annotated[
        bool, Option("--cassette", help="Also keep the model's traffic, so that `trace replay` can run it again.")
    ] = False,
    jobs: options.Jobs = 1,
    repeat: Annotated[int, Option("--repeat", metavar="N", min=1, max=10_000, help="Run each case N times.")] = 1,
    retries: Annotated[int, Option("--retries", metavar="N", min=0, help="Restart a case after a provider error.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Skip what the latest run of these cases finished.")] = False,
    max_cost: Annotated[
        float | None, Option("--max-cost", metavar="USD", min=0, help="Start no more cases once this much is spent.")
    ] = None,
    in_place: Annotated[
        bool, Option("--in-place", help="Work in the real folder; each case finds evals/test_tmp empty.")
    ] = False,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Use this running OpenCode server, on this machine.")
    ] = None,
    attach: Annotated[
        str | None,
        Option("--attach", metavar="URL", help="Run no cases: store your own sessions in `opencode --port N`."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would run, and stop.")] = False,
    no_evaluators: Annotated[bool, Option("--no-evaluators", help="Store the traces, and score none.")] = False,
    debug: options.Debug = False,
    store: options.StorePath = None,
    style: options.ScoreFormat = None,
    output: options.Output = None,
) -> None:
    """Run cases on a live agent, store their traces and score them."""
    if attach is not None:
        refuse_case_options(context)
        follow(attach, store, style, output, debug=debug)
        return

    from recorder.drivers.registry import DRIVERS
    from recorder.run.attempt import RunOptions
    from recorder.run.runner import Limits, Run, new_run_id
    from replay.runs.plan import Overrides, plan
    from replay.runs.resume import Remainder, remainder
    from tracecli.commands.destination import Destination
    from tracestore.backends.base import backend_at
    from tracestore.cases.selection import CaseSelection
    from tracestore.config.project import Project

    destination = Destination.of(style, output, has_html=not no_evaluators)
    if unknown := next((name for name in drivers or () if name not in DRIVERS), None):
        raise InputError(f"There is no driver '{unknown}'.", suggest(unknown, DRIVERS))
    for clash, cause, remedy in (
        (scripted and (url or models), "--scripted starts its own agent, with its own model.", "--url and --model"),
        (variant and url, "--prompt-variant needs an OpenCode of its own.", "--url"),
        (cassette and url, "--cassette needs an OpenCode of its own.", "--url"),
        (in_place and jobs > 1, "Cases that run --in-place would get in each other's way.", "--jobs"),
        (
            destination.style not in ("text", "json") and (no_evaluators or dry_run),
            f"--format {destination.style} holds verdicts.",
            "--no-evaluators and --dry-run",
        ),
    ):
        if clash:
            raise InputError(cause, f"Leave out {remedy}.")
    project, target = Project.find(), Store(store)
    suites = [*(suites or ()), *["core"] * core]
    choice = CaseSelection(cases or (), patterns or (), suites, tags or (), agents or (), subagent, delegate)
    overrides = Overrides(models or (), timeout, variant, scripted, repeat, in_place, cassette, drivers or ())
    planned = plan(choice, overrides, project)
    if url and (other := next((job for job in planned.jobs if "servers" not in DRIVERS[job.driver]().supports), None)):
        raise InputError(f"--url names an OpenCode, and {other.name} runs on {other.driver}.", "Leave out --url.")
    for warning in planned.warnings:
        terminal.warn(warning)
    for error in planned.errors:
        terminal.complain(error)
    if not planned.jobs:
        raise Exit(2)

    left = remainder(planned.jobs, target, project) if resume else Remainder(None, [], planned.jobs)
    if resume:
        done = f"Run {left.run_id} finished {len(planned.jobs) - len(left.jobs):,} of {len(planned.jobs):,}."
        terminal.note(done if left.run_id else "There is no run to resume, so all cases run.")
    _announce_models(left.jobs)
    if dry_run:
        rows = ([job.name, job.driver, job.agent, job.model, job.timeout] for job in left.jobs)
        columns = ["case_path", "driver", "agent", "model", "timeout"]
        destination.write(tables.render("json" if destination.style == "json" else "table", columns, rows))
        raise Exit(2 if planned.errors else 0)

    run_options = RunOptions(project, backend_at(target.path), url, in_place, terminal.note if debug else None)
    run = Run(run_options, Limits(jobs, retries, max_cost), terminal.note, left.run_id or new_run_id(planned.jobs))
    if left.jobs:
        with terminal.progress() as progress:
            run.record(left.jobs, progress)
    try:
        traces = [*left.finished, *run.recorded]
        status = _report(run, traces, target, destination, debug=debug, score=not no_evaluators)
    finally:
        explain_gaps(run, len(planned.errors), resumable=bool(run.recorded))
    raise Exit(2 if planned.errors or run.errors or run.left_out else status)


def _announce_models(jobs: list["Job"]) -> None:
    models = Counter(job.model or "the agent's default" for job in jobs)
    if models:
        terminal.note(f"Models: {', '.join(f'{model} ({number:,})' for model, number in models.items())}.")


def _report(
    run: "Run", traces: list["Recorded"], store: Store, destination: "Destination", *, debug: bool, score: bool
) -> int:
    import replay
    from tracecli.output import costs

    if run.recorded:
        stored = f"Stored {count(len(run.recorded), 'trace')} in {store.path} as run {run.id}"
        spent = costs.phrase(run.spent, run.is_estimated, run.unpriced_models)
        stored += f"{' for' if run.spent else ', with'} {spent}" if spent else ""
        terminal.note(f"{stored}; {count(run.redactions, 'secret')} redacted.")
    note_timelines(run.recorded if debug else [], store)
    if not traces:
        return 2
    if score:
        return destination.deliver_evaluation(replay.evaluate(store, ids=[trace.trace_id for trace in traces]), store)
    if destination.style == "json":
        stored_traces = {"run_id": run.id, "traces": [trace._asdict() for trace in traces]}
        destination.write([tables.to_json(stored_traces, indent=2)])
    else:
        destination.write(safe(f"{trace.outcome}  {trace.trace_id}  {trace.case_path}") for trace in traces)
        terminal.note(f"Nothing was scored; `trace evaluate --run {run.id}` does that.")
    return int(any(trace.outcome != "completed" and not trace.retried for trace in traces))
