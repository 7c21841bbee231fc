"""Scores and verdicts that were made elsewhere, brought in as answers."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from recorder.ingest.stored import text_redaction
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.cases.checks import Text
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.model.answers import StoredAnswer
from tracestore.query.answers import CONTENT_HASH
from tracestore.query.reader import read
from tracestore.query.snapshot import restarting
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Model, parse_json
from tracestore.write.answers import AnswerWriter, stored_answers

_REMEDY = 'Write each line as {"trace_id": "...", "question": "...", "score": 0.5}, or with a "verdict".'


class OutsideScore(Model):
    """One line of a file of scores."""

    trace_id: Text
    question: Text
    model: Text = "imported"
    verdict: Literal["pass", "violate", "n/a"] | None = None
    score: Annotated[float, Field(allow_inf_nan=False)] | None = None
    reason: str | None = None
    events: list[NonNegativeInt] = []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.verdict is None and self.score is None:
            raise ValueError("it has neither 'score' nor 'verdict'")
        return self


@restarting
def import_scores(store: Store, file: Path) -> tuple[int, int]:
    """Store all of a JSON Lines file, or none of it. Return how many scores it has, and how many of those are new."""
    lines = ((f"{file}:{number}", text.strip()) for number, text in enumerate(read_text(file).split("\n"), 1))
    scores = {place: parse_json(OutsideScore, text, place, _REMEDY) for place, text in lines if text}
    if not scores:
        raise InputError(f"{file} has no score.", _REMEDY)
    redact, now = text_redaction(Project.find().settings), datetime.now(UTC)
    with read(store.path) as snapshot:
        rows = snapshot.rows(f"SELECT trace_id, {CONTENT_HASH}, event_count FROM store.selected")
        traces = {trace_id: facts for trace_id, *facts in rows}
        answers: dict[object, StoredAnswer] = {}
        for place, each in scores.items():
            if each.trace_id not in traces:
                raise InputError(f"{place}: the store has no trace '{each.trace_id}'.", "Give its whole id.")
            content_hash, event_count = traces[each.trace_id]
            if max(each.events, default=0) >= event_count:
                raise InputError(f"{place}: the trace has no event {max(each.events)}.", "Cite events by their `seq`.")
            answer = StoredAnswer(each.trace_id, content_hash, " ".join(each.question.split()), each.model)._replace(
                verdict=each.verdict, score=each.score, reason=redact(each.reason), events=each.events
            )
            if answers.setdefault(answer.key, answer) != answer:
                raise InputError(f"{place}: an earlier line answers that otherwise.", "Keep one, or name each `model`.")
        standing = {answer.key: answer._replace(answered_at=None) for answer in stored_answers(snapshot)}
        new = [answer._replace(answered_at=now) for answer in answers.values() if standing.get(answer.key) != answer]
        AnswerWriter(backend_at(store.path), snapshot).add(new)
    return len(answers), len(new)
