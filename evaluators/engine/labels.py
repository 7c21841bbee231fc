"""Labels as tables, beside what the cases expect."""

from collections.abc import Iterable
from pathlib import Path

from evaluators.rulebook.labels import Label
from tracestore.query.snapshot import Snapshot


def install_labels(snapshot: Snapshot, labels: Iterable[Label]) -> None:
    """Make what `labels.sql` does, over the view `cases`."""
    columns = dict.fromkeys(Label.model_fields, "VARCHAR")
    snapshot.make_table("internal.labels", columns, (label.model_dump() for label in labels))
    snapshot.execute(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
