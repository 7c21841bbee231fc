"""The survey of a selection: the rules that compare traces run once on all of it, and the others on any part."""

from dataclasses import replace

from evaluators.rulebook.case_table import read_cases
from evaluators.rulebook.definitions import FIGURES
from evaluators.rulebook.evaluators import Evaluators, SelectionSurvey
from replay.evaluation.scorer import survey_of
from tracestore.query.selection import resolve_id
from tracestore.query.snapshot import Snapshot


def surveyed(snapshot: Snapshot, evaluators: Evaluators, *, figures: bool = False) -> Evaluators:
    """`evaluators` with a survey of the selected traces, unless they have one. `figures` will be asked of them."""
    if evaluators.survey:
        return evaluators
    names = evaluators.comparing | evaluators.rulebook.comparing.intersection([FIGURES] * figures)
    if not (names and snapshot.count()):
        return replace(evaluators, survey=SelectionSurvey(set(), {}))
    with evaluators.origin.naming_errors():
        return replace(evaluators, survey=survey_of(snapshot, evaluators, names))


def narrow_to(trace_id: str, snapshot: Snapshot, evaluators: Evaluators, *, figures: bool = False) -> Evaluators:
    """Select one trace, and return `evaluators` with its case, and with a survey of the traces that it was among."""
    project, rulebook, chosen = evaluators.project, evaluators.rulebook, resolve_id(snapshot, trace_id)
    if rulebook.comparing:
        evaluators = evaluators.with_cases(read_cases(snapshot.case_paths(), project, rulebook))
        evaluators = surveyed(snapshot, evaluators, figures=figures)
    snapshot.keep_only([chosen])
    return evaluators.with_cases(read_cases(snapshot.case_paths(), project, rulebook))
