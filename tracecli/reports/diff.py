"""A diff as a report: the flips by rule and direction, and a count for each rule that the change reaches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from replay import Diff, Flip, TraceFlip, UnmetLabel, ViolationChange, ViolationRevision
from tracecli.output import tables, wording
from tracecli.output.terminal import count, paint, safe, shorten
from tracecli.reports.base import Check, Report, Status

_CSV_COLUMNS = ("trace_id", "case_path", "rule", "old", "new", "effect", "label", "note", "evidence")
_DEAD = "{} has gone dead: it now finds this on no trace, and no label says that it should not."
_RULE_COLUMNS = ("rule", "change", "violated", "now", "appeared", "vanished", "revised")
_REVISABLE = {"seq": "event", "severity": "severity", "type": "type", "message": "message"}


class DiffReport(Report):
    """The report of `trace diff`. Its `changes` are the violations that came or went, and are in no revision."""

    command = "diff"

    def __init__(self, diff: Diff, everything: bool) -> None:
        super().__init__(diff, everything)
        self._diff = diff
        self._files = {change.rule: change.file for change in diff.rules}
        self.changes = list(_unrevised(diff))

    def total(self) -> str:
        summary = self._diff.summary
        total = f"{count(summary.traces, 'trace')}: {count(summary.flips, 'flip') if summary.flips else 'no flip'}"
        if summary.flips:
            others = summary.flips - summary.fixed - summary.regressed
            total += f", {summary.fixed:,} fixed, {summary.regressed:,} regressed"
            total += f", {others:,} undecided" if others else ""
        total += f"; the verdict of {count(summary.trace_flips, 'trace')} changed" if summary.trace_flips else ""
        if moved := Counter(each.change for each in self.changes):
            total += f"; {count(moved['appeared'], 'violation')} appeared, {moved['vanished']:,} vanished"
        total += f"; {count(len(revisions), 'violation')} revised" if (revisions := self._diff.revisions) else ""
        total += f"; {count(len(unmet), 'label')} still unmet" if (unmet := self._diff.unmet_labels) else ""
        return total + (f" ({summary.undated:,} undated left out)" if summary.undated else "")

    def body(self) -> Iterator[str]:
        diff = self._diff
        same = not (diff.rules or diff.flips or diff.trace_flips)
        yield paint(safe(f"{diff.old} → {diff.new}{': the same rules' * same}"), "dim")
        for (rule, old, new), group in groupby(diff.flips, lambda flip: (flip.rule, flip.old, flip.new)):
            flips = sorted(group, key=lambda flip: (flip.effect != "regressed", flip.effect == "fixed"))
            yield from self._section(f"{rule}: {old} → {new}", [_listed(flip, _flip_check(flip)) for flip in flips])
        for (before, after), traces in groupby(diff.trace_flips, lambda flip: (flip.old, flip.new)):
            checks = [_listed(flip, _trace_check(flip)) for flip in traces]
            yield from self._section(f"whole traces: {before} → {after}", checks)
        if diff.unmet_labels:
            yield from self._section("still wrong", list(map(_unmet_check, diff.unmet_labels)))
        has_unflipped, lists_them = self.changes or diff.revisions, self.everything or not diff.flips
        if has_unflipped and lists_them:
            checks = [*map(_change_check, self.changes), *map(_revision_check, diff.revisions)]
            yield from self._section("under an unchanged verdict", checks)
        if rows := self.rule_rows():
            yield from ("", *tables.table(_RULE_COLUMNS, rows))
        if has_unflipped and not lists_them:
            yield paint("--all lists the violations that appeared, vanished or were revised.", "dim")
        yield from (paint(safe(_DEAD.format(rule)), "yellow") for rule in self._unexplained_deaths())
        if any(not flip.label for flip in diff.flips):
            yield paint("`trace label TRACE RULE pass|violate` tells a fix from a regression.", "dim")

    def rows(self) -> tuple[Sequence[str], tables.Rows]:
        """A row for each flip. A whole trace's flip has no rule."""
        flips: list[Flip | TraceFlip] = [*self._diff.flips, *self._diff.trace_flips]
        rows = (
            [*(getattr(flip, name, None) for name in _CSV_COLUMNS[:-1]), "\n".join(_evidence(flip))] for flip in flips
        )
        return _CSV_COLUMNS, rows

    def checks(self) -> Iterator[Check]:
        for flip in sorted(self._diff.flips, key=lambda flip: flip.effect != "regressed"):
            check = _flip_check(flip)
            if not flip.label and flip.rule in self._diff.dead_rules:
                check = replace(check, details=[_DEAD.format(flip.rule), *check.details])
            yield replace(check, file=self._files.get(flip.rule) or check.file)
        yield from map(_trace_check, self._diff.trace_flips)

    def markdown_tables(self) -> Iterator[Iterable[str]]:
        yield [f"From {tables.code(self._diff.old)} to {tables.code(self._diff.new)}."]
        if rows := self.rule_rows():
            yield tables.render("markdown", _RULE_COLUMNS, rows)

    def _unexplained_deaths(self) -> list[str]:
        unlabelled = {flip.rule for flip in self._diff.flips if not flip.label}
        unlabelled |= {error.rule for flip in self._diff.trace_flips for error in flip.violations}
        return [rule for rule in self._diff.dead_rules if rule in unlabelled]

    def _section(self, title: str, checks: list[Check]) -> Iterator[str]:
        yield from ("", paint(safe(f"{title} ({len(checks):,})"), "bold"))
        yield from self.listed(checks)

    def rule_rows(self) -> list[list[Any]]:
        moved = Counter((each.violation.rule, each.change) for each in self.changes)
        revised = Counter(each.new.rule for each in self._diff.revisions)
        return [
            [
                tables.Code(each.rule),
                each.change,
                None if each.change == "added" else each.old_violating,
                None if each.change == "removed" else each.new_violating,
                moved[each.rule, "appeared"],
                moved[each.rule, "vanished"],
                revised[each.rule],
            ]
            for each in self._diff.rules
        ]


def revised_parts(revision: ViolationRevision) -> str:
    """What differs between the two forms of a violation, such as `event, message`."""
    old, new = revision.old, revision.new
    return ", ".join(word for name, word in _REVISABLE.items() if getattr(old, name) != getattr(new, name))


def _unrevised(diff: Diff) -> Iterator[ViolationChange]:
    revised = Counter((each.trace_id, form) for each in diff.revisions for form in (each.old, each.new))
    for change in diff.violation_changes:
        revised[key := (change.trace_id, change.violation)] -= 1
        if revised[key] < 0:
            yield change


def _flip_check(flip: Flip) -> Check:
    status: Status = "fail" if not flip.ok else "good" if flip.effect == "fixed" else "warn"
    name = wording.trace_name(flip.trace_id, flip.case_path)
    details = [wording.right_answer(flip.label, flip.labelled_by, flip.note)] if flip.label else []
    if (flip.rule, flip.labelled_by) == ("behavior", "case"):  # its violations say what the case expects
        details = []
    details += _evidence(flip)
    group = f"{flip.rule}: {flip.old} → {flip.new}"
    return Check(status, flip.effect or "flipped", group, name, details, wording.case_file(flip.case_path))


def _trace_check(flip: TraceFlip) -> Check:
    name = wording.trace_name(flip.trace_id, flip.case_path)
    details = _evidence(flip)
    group = f"whole trace: {flip.old} → {flip.new}"
    return Check("warn" if flip.ok else "fail", "flipped", group, name, details, wording.case_file(flip.case_path))


def _change_check(change: ViolationChange) -> Check:
    return Check("warn", change.change, change.trace_id, change.case_path or "", [wording.evidence(change.violation)])


def _revision_check(revision: ViolationRevision) -> Check:
    details = [f"was {wording.evidence(revision.old)}", f"now {wording.evidence(revision.new)}"]
    name = f"{revision.case_path or ''} ({revised_parts(revision)})".lstrip()
    return Check("warn", "revised", revision.trace_id, name, details)


def _unmet_check(unmet: UnmetLabel) -> Check:
    details = [f"{unmet.rule} says {unmet.verdict}; {wording.right_answer(unmet.label, unmet.labelled_by, unmet.note)}"]
    return Check("warn", "unmet", unmet.trace_id, unmet.case_path or "", details)


def _listed(flip: Flip | TraceFlip, check: Check) -> Check:
    """A flip as it is listed below the heading of its group. A fix is green, even where any flip fails."""
    status = "good" if check.label == "fixed" else check.status
    return replace(check, status=status, group=flip.trace_id, name=flip.case_path or "")


def _evidence(flip: Flip | TraceFlip) -> list[str]:
    when = "now" if flip.new in ("violate", "fail") else "was"
    lines = [f"{when} {wording.evidence(violation)}" for violation in flip.violations]
    reason = f"unknown: {flip.reason}" if flip.reason and isinstance(flip, Flip) else flip.reason
    return [shorten(reason, wording.LONGEST_MESSAGE), *lines] if reason else lines
