"""Where a report goes, and in which format."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from evaluators.rulebook.labels import LABELS_FILE
from replay import Evaluation
from replay.evaluation.result_reader import snapshot_behind
from tracecli.output import tables, terminal
from tracecli.output.terminal import count
from tracecli.reports.base import Report
from tracecli.reports.baseline import BaselineReport
from tracecli.reports.evaluation import EvaluationReport
from tracecli.reports.formats.registry import REPORTERS
from tracestore import Store
from tracestore.cases.discovery import is_baseline
from tracestore.errors import InputError

_MOST_WARNINGS = 5
_BY_SUFFIX = {each.suffix: name for name, each in REPORTERS.items() if each.suffix} | {".html": "html"}


@dataclass(frozen=True)
class Destination:
    """Standard output or a file, and the format to write there."""

    style: str
    file: Path | None

    @classmethod
    def of(cls, style: str | None, file: Path | None, *, has_html: bool = False) -> Self:
        if file:
            _require_replaceable(file)
        style = style or _BY_SUFFIX.get(file.suffix.lower() if file else "", "text")
        if style == "html" and not has_html:
            raise InputError("Only scored traces come as HTML.", "Choose another --format, or use `trace view`.")
        return cls(style, file)

    @classmethod
    def for_rows(cls, style: str | None, file: Path | None) -> Self:
        """The destination of plain rows, in one of the formats of `tables.render`."""
        chosen = cls.of(style, file).style
        return cls(chosen if chosen in ("json", "csv", "markdown") else "table", file)

    def deliver(self, report: Report, lines: Iterable[str] | None = None) -> int:
        """Write a report, tell of its warnings and errors, and return the exit status."""
        self.write(lines or REPORTERS[self.style].render(report))
        if self.file:
            terminal.note(f"{report.total()}. Wrote {self.file}.")
        shown = report.result.warnings[: None if report.everything else _MOST_WARNINGS]
        for warning in shown:
            terminal.warn(warning)
        if more := len(report.result.warnings) - len(shown):
            command = f"trace {report.command} --all"
            terminal.note(f"… and {count(more, 'more warning')}; `{command}` lists them.")
        for error in report.result.errors:
            terminal.complain(error)
        return 2 if report.result.errors else 0 if report.result.ok else 1

    def deliver_evaluation(
        self,
        evaluation: Evaluation,
        store: Store,
        everything: bool = False,
        by: str | None = None,
        rules_dirs: Sequence[Path] = (),
    ) -> int:
        """Write an evaluation, as `deliver` does. The formats `oac` and `html` also show the traces in `store`."""
        if self.style == "oac":
            from tracecli.reports.formats.oac import latest_json

            with snapshot_behind(evaluation.traces, store) as snapshot:
                return self.deliver(EvaluationReport(evaluation), tables.json_lines(latest_json(evaluation, snapshot)))
        report = EvaluationReport(evaluation, everything, by)
        if evaluation.baseline:
            report = BaselineReport(evaluation, evaluation.baseline, everything)
        if self.style != "html":
            return self.deliver(report)
        from tracecli.viewer.report import html_report

        return self.deliver(report, [html_report(report, evaluation, store, rules_dirs)])

    def write(self, lines: Iterable[str]) -> None:
        """Write lines. `lines` must be lazy, so that a file gets no terminal's colours or width."""
        if not self.file:
            terminal.emit(lines, commands=self.style == "github")
            return
        _require_replaceable(self.file)  # it may have become a baseline since
        try:
            # Whole before the file is touched, and perhaps too big for memory.
            with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="\n") as text:
                with redirect_stdout(text):
                    terminal.emit(lines, commands=self.style == "github")
                text.seek(0)
                self.file.parent.mkdir(parents=True, exist_ok=True)
                # In place, since it may be a pipe, or a file that CI holds open.
                with self.file.open("w", encoding="utf-8", newline="\n") as file:
                    shutil.copyfileobj(text, file)
        except OSError as error:
            raise InputError(f"Cannot write {self.file}: {error.strerror}.", "Name another with --output.") from error


def _require_replaceable(file: Path) -> None:
    if file.is_dir() or file.suffix == ".parquet" or file.name == Path(LABELS_FILE).name or is_baseline(file):
        raise InputError(f"A report must not replace {file}.", "Name another file with --output.")
