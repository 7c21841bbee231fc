"""An answer about a trace, from a model or from elsewhere. A column may be added, but never changed or removed."""

from datetime import datetime
from typing import Literal, NamedTuple

ANSWERS_SUFFIX = ".answers"  # it is Parquet, but must not be among the `*.parquet` that readers take for events
AnswerVerdict = Literal["pass", "violate", "n/a", "unknown"]

ANSWER_COLUMNS = {
    **dict.fromkeys(("trace_id", "content_hash", "question", "model"), "VARCHAR"),
    "seq": "INTEGER",
    **dict.fromkeys(("text_hash", "verdict"), "VARCHAR"),
    "score": "DOUBLE",
    "reason": "VARCHAR",
    "events": "INTEGER[]",
    **dict.fromkeys(("left_out", "input_tokens", "output_tokens"), "BIGINT"),
    "cost": "DOUBLE",
    "answered_at": "TIMESTAMPTZ",
}


class StoredAnswer(NamedTuple):
    """What `model` said to `question` of a trace, or of its event `seq`.

    It counts while the trace's revision has `content_hash`. `text_hash` stands for the text that the model saw, from
    which so many characters were `left_out`.
    """

    trace_id: str
    content_hash: str
    question: str
    model: str
    seq: int | None = None
    text_hash: str | None = None
    verdict: AnswerVerdict | None = None
    score: float | None = None
    reason: str | None = None
    events: list[int] | None = None
    left_out: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    answered_at: datetime | None = None

    @property
    def key(self) -> tuple[str, str, str, str, int | None]:
        return self.trace_id, self.content_hash, self.question, self.model, self.seq
