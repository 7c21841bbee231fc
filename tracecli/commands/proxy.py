"""The `trace proxy` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracecli.commands.options import Realtime, Save, Strict
from tracecli.output import tables, terminal
from tracecli.output.summaries import note_privacy
from tracecli.output.terminal import count
from tracestore import Store
from tracestore.errors import InputError

if TYPE_CHECKING:
    from recorder.proxy.guard import Refusal
    from recorder.proxy.matcher import Miss
    from recorder.run.proxy import ProxyResult


def proxy(
    command: Annotated[list[str], Argument(metavar="COMMAND", help="The program and its arguments, after --.")],
    original: Annotated[
        str | None, Option("--replay", metavar="TRACE_ID", help="Answer from this trace's cassette, and call no model.")
    ] = None,
    agent: Annotated[
        str | None, Option("--agent", metavar="NAME", help="The trace's agent. Default: the program's name.")
    ] = None,
    case: Annotated[Path | None, Option("--case", metavar="FILE", help="Link the trace to this case.")] = None,
    strict: Strict = False,
    save: Save = False,
    realtime: Realtime = False,
    everything: options.Everything = False,
    store: options.OwnStorePath = None,
    style: Annotated[
        options.ReportStyle | None,
        Option("--format", help="How to print the result. Text goes to standard error, after the program's own."),
    ] = None,
    output: options.Output = None,
) -> None:
    """Run any program behind a proxy that records its model traffic as a trace, or plays a recording back.

    The exit status is the program's, or 1 if a replay has a miss or a refused call, or drift under --strict.
    """
    from recorder.proxy.player import Playback
    from recorder.run.proxy import ProxyRun
    from replay.runs.replay import with_cassette
    from tracecli.commands.destination import Destination
    from tracecli.reports.replay import drift_lines, stop_lines
    from tracestore.backends.base import backend_at
    from tracestore.backends.privacy import for_own_sessions
    from tracestore.cases.loader import CaseLoader
    from tracestore.config.project import Project

    def tell(stop: "Miss | Refusal") -> None:
        terminal.note_lines(stop_lines(stop, everything))

    if original is None and (strict or save or realtime):
        raise InputError("--strict, --save and --realtime are for a replay.", "Add --replay TRACE_ID.")
    if original is not None and (agent or case):
        raise InputError("A replay has the agent and the case of its recording.", "Leave out --agent and --case.")
    destination, project, target = Destination.of(style, output), Project.find(), Store(store)
    backend = backend_at(target.path)
    if original is None:
        entry = CaseLoader(project).case(case) if case else None
        private = not (store or entry)
        run = ProxyRun(command, for_own_sessions(backend) if private else backend, project)
        replay_of, done = None, run.record(agent, entry)
    else:
        playback = Playback(with_cassette(target, original), realtime)
        private = not (store or playback.original.case_path)
        run = ProxyRun(command, backend.part(private=private), project)
        replay_of, done = playback.original.trace_id, run.replay(playback, tell, save=save)
    if done.findings and done.findings.drift:
        terminal.note_lines(drift_lines(done.findings.drift, everything, set()))
    summary = _summary(done, replay_of, target)
    terminal.note(summary)
    if done.trace:
        note_privacy(backend, private=private, own=not done.trace.case_path)
    if destination.style == "json" or output:
        destination.write(
            [tables.to_json(_result(done, replay_of), indent=2) if destination.style == "json" else summary]
        )
    failed = done.findings and done.findings.failure(strict=strict)
    raise Exit(1 if failed else done.status if done.requests else done.status or 2)


def _summary(done: "ProxyResult", replay_of: str | None, store: Store) -> str:
    from recorder.drivers.command.variables import NO_REQUEST

    if not done.requests:
        return f"The program sent no request to the proxy, so nothing was stored or replayed. {NO_REQUEST}"
    told = []
    if found := done.findings:
        told.append(f"Answered {found.answered:,} of {count(done.requests, 'request')} from {replay_of}")
        told[-1] += f"; drift in {count(len(found.drift), 'place')}." if found.drift else "; no drift."
        told += ["If the program has parts that race each other, try --realtime."] * bool(found.misses)
    if done.trace:
        stored = f"Stored {done.trace.trace_id} in {store.path}: {count(done.requests, 'request')}"
        told.append(f"{stored}, {count(done.redactions, 'secret')} redacted.")
    return " ".join(told)


def _result(done: "ProxyResult", replay_of: str | None) -> object:
    return {
        "trace_id": done.trace and done.trace.trace_id,
        "exit_status": done.status,
        "requests": done.requests,
        "replay_of": replay_of,
        "drift": done.findings.drift if done.findings else [],
        "misses": done.findings.misses if done.findings else [],
        "refusals": done.findings.refusals if done.findings else [],
    }
