"""The `trace import` command."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.summaries import describe_counts, note_privacy
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError

if TYPE_CHECKING:
    from recorder.imports.importer import Importer, ImportResult


_MOST_PROBLEMS = 20
_MOST_UNKNOWN_TYPES = 10


def import_logs(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="PATH",
            help="Log files, folders that hold them, or - for standard input. "
            "Default: this project's sessions in the usual folders of OpenCode, Claude Code, Codex and Gemini CLI.",
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="With no PATH: the sessions of every project.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep running, and store sessions as their turns end.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be stored, and write nothing.")] = False,
    case: Annotated[
        Path | None,
        Option("--case", metavar="FILE", help="Link the traces to this case (or FILE#ID), which judges them."),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace stored traces, even with shorter ones, and bring back deleted ones.")
    ] = False,
    store: options.OwnStorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Store the logs of OpenCode, Claude Code, Codex or Gemini CLI, or OTLP JSON, ATIF and other traces."""
    from recorder.imports.importer import Importer, ImportOptions
    from recorder.imports.locations import is_in_a_usual_folder
    from tracestore.backends.base import backend_at
    from tracestore.backends.privacy import for_own_sessions
    from tracestore.config.project import Project

    piped = Path("-") in (paths or ())
    for clash, cause, remedy in (
        (everything and paths, "--all is for the usual folders, and a PATH is always taken whole.", "Leave out --all."),
        (case and not paths, "--case would tie every session to one case.", "Name the logs that belong to it."),
        (
            watch and (dry_run or replace or piped),
            "--watch goes with files as they grow.",
            "Leave out --dry-run, --replace and -.",
        ),
        (
            piped and sys.stdin.isatty(),
            "Nothing is piped to standard input.",
            "Try: cat session.jsonl | trace import -",
        ),
    ):
        if clash:
            raise InputError(cause, remedy)
    target, shared = Store(store), bool(store or case)
    backend = backend_at(target.path)
    if not shared and (not paths or any(map(is_in_a_usual_folder, paths))):
        for_own_sessions(backend)
    importer = Importer(ImportOptions(paths or (), everything, case, replace, dry_run, shared), backend, Project.find())
    if watch:
        raise Exit(_watch(importer, target, style))
    with terminal.progress_bar("Importing") as progress:
        result = importer.run(progress)
    _report_problems(result)
    if not dry_run:
        _settle(result, target)
    if style == "json":
        terminal.emit([tables.to_json(_as_json(result), indent=2)])
    elif result.counts.traces:
        listed = [f"{name:<19}{file}" for file, name in result.files.items()] if dry_run else []
        ending = f"Nothing was written to {backend.path}" if dry_run else f"Store: {backend.path}"
        terminal.emit(map(safe, [*listed, f"{_summary(result)}. {ending}"]))
    if (result.counts.added or result.counts.updated) and not dry_run:
        note_privacy(backend, private=bool(result.private), own=bool(store and result.shared))
    if result.counts.updated and not dry_run and not isinstance(backend.path, Path):
        terminal.note("In a bucket, replaced traces keep their old copies until `trace compact`.")
    raise Exit(2 if result.problems else 0)


def _watch(importer: "Importer", store: Store, style: str) -> int:
    from recorder.imports.watcher import Watcher

    for path in importer.request.paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.", "Name a log, or the folder in which logs will appear.")
    terminal.note(f"Watching for sessions to store in {store.path}. Ctrl-C stops.")
    failed = False
    for result in Watcher(importer).follow():
        _report_problems(result)
        _settle(result, store)
        failed |= bool(result.problems)
        if result.counts.added or result.counts.updated:
            terminal.emit([tables.to_json(_as_json(result)) if style == "json" else _summary(result)])
    return 2 if failed else 0


def _settle(result: "ImportResult", store: Store) -> None:
    """Share the sessions that were to be shared, but that the private part had already."""
    if result.shared:
        from replay.traces.sharing import share

        if moved := share(store, result.shared):
            terminal.note(f"Moved {count(len(moved), 'trace')} out of the store's private part.")


def _summary(result: "ImportResult") -> str:
    counts, skipped = result.counts, result.skipped_files
    redacted = f"; {count(counts.redactions, 'secret')} redacted" if counts.added or counts.updated else ""
    absorbed = f"; {count(result.absorbed, 'stored part')} joined in" if result.absorbed else ""
    return (
        describe_counts(counts) + absorbed + redacted + (f"; {count(skipped, 'other file')} skipped" if skipped else "")
    )


def _as_json(result: "ImportResult") -> dict[str, object]:
    return asdict(result.counts) | {
        "files": [{"path": file, "format": name} for file, name in result.files.items()],
        "absorbed": result.absorbed,
        "skipped_files": result.skipped_files,
        "unknown_records": dict(result.unknown),
        "warnings": [
            {"kind": gap.kind, "place": place, "path": file, "message": gap.describe([place])}
            for gap, places in result.gaps.found.items()
            for place, file in places.items()
        ],
        "errors": result.problems,
    }


def _report_problems(result: "ImportResult") -> None:
    from recorder.normalize.gaps import EXAMPLES

    for gap, places in result.gaps.found.items():
        terminal.warn(gap.describe(list(places)))
    if unknown := result.unknown:
        named = [f"{kind} ({number:,})" for kind, number in unknown.most_common(_MOST_UNKNOWN_TYPES)]
        more = f", and {len(unknown) - len(named):,} more types" if len(unknown) > len(named) else ""
        terminal.warn(f"Records of unknown types were kept as `other` events: {', '.join(named)}{more}.")
    if any(len(places) > EXAMPLES for places in result.gaps.found.values()):
        terminal.note("To list each warning with its file, run this again with --dry-run --replace --format json.")
    for problem in result.problems[:_MOST_PROBLEMS]:
        terminal.complain(problem)
    if len(result.problems) > _MOST_PROBLEMS:
        terminal.note(f"… and {len(result.problems) - _MOST_PROBLEMS:,} more errors; --format json lists them all.")
