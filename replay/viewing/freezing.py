"""What the HTML report shows of an evaluation."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evaluators.case_table import case_paths
from replay.results import Evaluation
from replay.viewing.board import Board, Scores, catalogue_of
from replay.viewing.judges import Judges
from replay.viewing.transcript import Place, Transcript, read_transcript
from tracestore import Store
from tracestore.opening import open_snapshot, restarting
from tracestore.store import folder_of

_MOST_TRACES = 50


class Frozen(NamedTuple):
    """`transcripts` are of the first of so many `failing` traces."""

    board: Board
    judges: Judges
    transcripts: list[Transcript]
    failing: int


@restarting
def freeze(evaluation: Evaluation, store: Store, rules_dirs: Sequence[Path], *, everything: bool) -> Frozen:
    """What differs from a baseline comes first, and then the newest."""
    changes = evaluation.baseline.changes if evaluation.baseline else []
    changed = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
    failing = [r for r in reversed(evaluation.traces) if r.verdict == "fail" or not r.ok or r.trace_id in changed]
    failing.sort(key=lambda result: result.trace_id not in changed)
    board, place = Board(), Place(excerpt=not everything, unpaged=True)
    with open_snapshot(folder_of(store), missing_ok=True) as snapshot:
        snapshot.keep_only(result.trace_id for result in evaluation.traces)
        present = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM internal.selected")}
        judges = Judges.load(case_paths(snapshot), None, rules_dirs)
        board.set_catalogue(catalogue_of(snapshot))
        board.set_categories(judges.cases.categories)
        board.add(Scores.of(snapshot, evaluation.traces))
        shown = [result for result in failing if result.trace_id in present][: None if everything else _MOST_TRACES]
        transcripts = [read_transcript(snapshot, result.trace_id, result, judges, place) for result in shown]
    return Frozen(board, judges, transcripts, len(failing))
