"""What the HTML report shows of an evaluation."""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evaluators.case_table import case_paths
from replay.results import Evaluation, TraceResult
from replay.stored_results import snapshot_behind
from replay.viewing.board import Board, Scores, catalogue_of
from replay.viewing.judges import Judges
from replay.viewing.transcript import Place, Transcript, read_transcript
from tracestore import Store

_MOST_TRACES = 50
_PAGE = 10_000  # traces


class Frozen(NamedTuple):
    """`transcripts` are of the first of so many `failing` traces."""

    board: Board
    judges: Judges
    transcripts: list[Transcript]
    failing: int


def freeze(evaluation: Evaluation, store: Store, rules_dirs: Sequence[Path], *, everything: bool) -> Frozen:
    """What differs from a baseline comes first, and then the newest."""
    changes = evaluation.baseline.changes if evaluation.baseline else []
    changed = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
    board, place, most = Board(), Place(excerpt=not everything, unpaged=True), None if everything else _MOST_TRACES
    differing: deque[TraceResult] = deque(maxlen=most)
    others: deque[TraceResult] = deque(maxlen=most)
    failing, results = 0, iter(evaluation.traces)
    with snapshot_behind(evaluation.traces, store) as snapshot:
        judges = Judges.load(case_paths(snapshot), None, rules_dirs)
        with board.tables() as tables:
            tables.limit_memory()
        board.set_catalogue(catalogue_of(snapshot))
        board.set_categories(judges.cases.categories)
        while page := list(islice(results, _PAGE)):
            snapshot.focus("trace_id IN (SELECT unnest(?))", [result.trace_id for result in page])
            board.add(Scores.of(snapshot, page))
            present = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM internal.scope")}
            for result in page:
                if result.verdict == "fail" or not result.ok or result.trace_id in changed:
                    failing += 1
                    if result.trace_id in present:
                        (differing if result.trace_id in changed else others).appendleft(result)
        shown = [*differing, *others][:most]
        transcripts = [read_transcript(snapshot, result.trace_id, result, judges, place) for result in shown]
    return Frozen(board, judges, transcripts, failing)
