"""The `trace export` command."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.summaries import describe_counts
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError

if TYPE_CHECKING:
    from replay.traces.export import Exported

_Form = Literal["atif", "written", "vcr", "case"]
_HOLDERS = {"atif": "An ATIF file", "vcr": "A cassette", "case": "A case"}
_FILE_SUFFIXES = {
    "atif": (".json", ".jsonl"),
    "written": (".yaml", ".yml", ".json", ".jsonl"),
    "vcr": (".yaml", ".yml", ".json"),
    "case": (".yaml", ".yml"),
}


@options.selecting
def export(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    form: Annotated[_Form | None, Option("--as", help="What to write them as. Default: atif.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A .json, .jsonl or .yaml file, or else a folder, which gets a file for each trace.",
        ),
    ] = None,
    target: Annotated[
        str | None, Option("--to", metavar="STORE", help="Copy the traces, whole, into this store.")
    ] = None,
    rules: options.Rules = None,
    profile: options.Profile = None,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Write stored traces as ATIF, written traces, vcrpy cassettes or cases, or copy them into another store."""
    from replay.traces import export
    from tracestore.query.selection import Selection

    selection = Selection(ids or (), **selectors)
    if target and (form or output):
        raise InputError("--to copies whole traces.", "Leave out --as and --output.")
    if (rules or profile) and form != "case":
        raise InputError("--rule and --profile choose what a case expects.", "Add --as case, or leave them out.")
    if target:
        counts = export.copy(Store(store), selection, Store(target))
        redacted = f"; {count(counts.redactions, 'secret')} redacted" if counts.redactions else ""
        done = f"{describe_counts(counts, remedy='')}{redacted}. Store: {Store(target).path}"
        terminal.emit([tables.to_json(asdict(counts), indent=2) if style == "json" else safe(done)])
        return
    form = form or "atif"
    if form == "case":
        traces = iter(export.export_cases(Store(store), selection, rules or (), profile))
    else:
        traces = export.export(Store(store), selection, form)
    first = next(traces)
    if not output or str(output) == "-":
        suffix = ".yaml" if form != "atif" and style == "text" else ".json" if first.total == 1 else ".jsonl"
        _require_room(first, form, suffix)
        terminal.emit(_lines(first, traces, form, suffix))
        return
    files = _write(first, traces, form, output)
    done = f"Wrote {count(first.total, 'case' if form == 'case' else 'trace')} to {output}."
    notes = first.document["description"].split("\n") if form == "case" and first.total == 1 else []
    terminal.emit(
        [tables.to_json({"traces": first.total, "files": files}, indent=2)]
        if style == "json"
        else map(safe, [done, *notes])
    )


def _write(first: "Exported", rest: Iterator["Exported"], form: _Form, output: Path) -> list[Path]:
    from tracestore.userfiles.textfile import write_text

    suffix, suffixes = output.suffix.lower(), _FILE_SUFFIXES[form]
    if output.is_dir() or not suffix:
        files = []
        for each in chain([first], rest):
            files.append(output / f"{_file_name(each.trace_id)}{suffixes[0]}")
            write_text(files[-1], (f"{line}\n" for line in _lines(each, iter(()), form, suffixes[0])))
        return files
    if suffix not in suffixes:
        raise InputError(
            f"Cannot write {form} to a {suffix} file.", f"Name a folder, or end the name in {' or '.join(suffixes)}."
        )
    _require_room(first, form, suffix)
    write_text(output, (f"{line}\n" for line in _lines(first, rest, form, suffix)))
    return [output]


def _require_room(first: "Exported", form: _Form, suffix: str) -> None:
    if first.total > 1 and form in _HOLDERS and (form, suffix) != ("atif", ".jsonl"):
        cause = f"{_HOLDERS[form]} holds one trace, and {first.total:,} are selected."
        raise InputError(cause, f"Name a folder{' or a .jsonl file' * (form == 'atif')} with --output.")


def _lines(first: "Exported", rest: Iterator["Exported"], form: _Form, suffix: str) -> Iterator[str]:
    from recorder.formats import vcr
    from recorder.formats.written import writer as written_writer
    from replay.traces import as_case

    as_yaml = vcr.as_yaml if form == "vcr" else as_case.as_yaml if form == "case" else written_writer.as_yaml
    documents = (each.document for each in chain([first], rest))
    if suffix == ".json":
        yield tables.to_json(list(documents) if form == "written" else first.document, indent=2)
    else:
        yield from (tables.to_json(each) if suffix == ".jsonl" else as_yaml(each).rstrip("\n") for each in documents)


def _file_name(trace_id: str) -> str:
    """A safe file name for an id, which comes from a log and can be anything."""
    plain = re.sub(r"[^\w-]", "_", trace_id, flags=re.ASCII)[:100]
    return plain if plain == trace_id else f"{plain}-{hashlib.sha256(trace_id.encode()).hexdigest()[:8]}"
