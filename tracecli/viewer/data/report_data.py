"""What the HTML report shows of an evaluation."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from evaluators.rulebook.case_table import read_cases
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.result_reader import snapshot_behind
from replay.evaluation.results import Evaluation, TraceResult
from tracecli.viewer.data.index import Scores, TraceIndex, catalogue_of
from tracecli.viewer.data.transcript import Place, Transcript, read_transcript
from tracestore import Store
from tracestore.config.project import Project
from tracestore.query.prices import price_calls

_MOST_TRACES = 50
_PAGE = 10_000  # traces


@dataclass(frozen=True)
class ReportData:
    """The index of an evaluation's traces, and some of them in full.

    `transcripts` are of the first of so many `failing` traces.
    """

    index: TraceIndex
    evaluators: Evaluators
    transcripts: list[Transcript]
    failing: int


def read_report_data(
    evaluation: Evaluation, store: Store, rules_dirs: Sequence[Path], *, everything: bool
) -> ReportData:
    """Read what the report shows. Traces that differ from a baseline come first, and then the newest."""
    changes = evaluation.baseline.changes if evaluation.baseline else []
    changed = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
    place, most = Place(excerpt=not everything, unpaged=True), None if everything else _MOST_TRACES
    differing: deque[TraceResult] = deque(maxlen=most)
    others: deque[TraceResult] = deque(maxlen=most)
    failing, results = 0, iter(evaluation.traces)
    with snapshot_behind(evaluation.traces, store) as snapshot:
        # These only describe the verdicts, so they need no profile.
        rulebook = Rulebook.load(project := Project.find(), rules_dirs)
        evaluators = Evaluators(project, rulebook, {}, read_cases(snapshot.case_paths(), project, rulebook))
        index = TraceIndex(catalogue_of(snapshot))
        with index.tables() as tables:
            tables.limit_memory()
        index.set_categories(evaluators.cases.categories)
        while page := list(islice(results, _PAGE)):
            snapshot.focus("trace_id IN (SELECT unnest(?))", [result.trace_id for result in page])
            price_calls(snapshot, evaluators.project.settings.prices)
            index.add(Scores.of(snapshot, page))
            present = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM store.scope")}
            for result in page:
                if result.verdict == "fail" or not result.ok or result.trace_id in changed:
                    failing += 1
                    if result.trace_id in present:
                        (differing if result.trace_id in changed else others).appendleft(result)
        shown = [*differing, *others][:most]
        transcripts = [read_transcript(snapshot, store, each.trace_id, each, evaluators, place) for each in shown]
    return ReportData(index, evaluators, transcripts, failing)
