"""What the HTML report shows of an evaluation."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.case_table import read_cases
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.result_reader import snapshot_behind
from replay.evaluation.results import Evaluation, TraceResult
from tracecli.viewer.data.index import Catalogue, Facts, Scores, TraceIndex
from tracecli.viewer.data.transcript import Place, Transcript, read_transcript
from tracestore import Store
from tracestore.config.project import Project

_MOST_TRACES, _MOST_INCONCLUSIVE = 50, 20
_PAGE = 10_000  # traces


class Sample(NamedTuple):
    """The transcripts of some traces, of so many in all."""

    transcripts: list[Transcript]
    total: int


@dataclass(frozen=True)
class ReportData:
    """The index of an evaluation's traces, and some of them in full."""

    index: TraceIndex
    evaluators: Evaluators
    failing: Sample
    inconclusive: Sample


def read_report_data(
    evaluation: Evaluation, store: Store, rules_dirs: Sequence[Path], *, everything: bool
) -> ReportData:
    """Read what the report shows. Traces that differ from a baseline come first, and then the newest."""
    changes = evaluation.baseline.changes if evaluation.baseline else []
    changed = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
    place, most = Place(extent="whole" if everything else "excerpt"), None if everything else _MOST_TRACES
    differing: deque[TraceResult] = deque(maxlen=most)
    others: deque[TraceResult] = deque(maxlen=most)
    unsure: deque[TraceResult] = deque(maxlen=most and _MOST_INCONCLUSIVE)
    failing, inconclusive, results = 0, 0, iter(evaluation.traces)
    with snapshot_behind(evaluation.traces, store) as snapshot:
        # These only describe the verdicts, so they need no profile.
        rulebook = Rulebook.load(project := Project.find(), rules_dirs)
        evaluators = Evaluators(project, rulebook, {}, read_cases(snapshot.case_paths(), project, rulebook))
        views = Evaluators.of_views(project, rules_dirs, None)
        index = TraceIndex(Catalogue.of(snapshot))
        with index.tables() as tables:
            tables.limit_memory()
        index.set_categories(evaluators.cases.categories)
        while page := list(islice(results, _PAGE)):
            snapshot.focus("trace_id IN (SELECT unnest(?))", [result.trace_id for result in page])
            present = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM store.scope")}
            index.add(Facts.of(snapshot, views))
            index.add(Scores.of([result for result in page if result.trace_id in present]))
            for result in page:
                if result.verdict == "fail" or result.trace_id in changed:
                    failing, kept = failing + 1, differing if result.trace_id in changed else others
                elif result.verdict == "inconclusive":
                    inconclusive, kept = inconclusive + 1, unsure
                else:
                    continue
                if result.trace_id in present:
                    kept.appendleft(result)

        def read(shown: Iterable[TraceResult]) -> list[Transcript]:
            return [read_transcript(snapshot, store, index, each.trace_id, each, evaluators, place) for each in shown]

        samples = Sample(read([*differing, *others][:most]), failing), Sample(read(unsure), inconclusive)
    return ReportData(index, evaluators, *samples)
