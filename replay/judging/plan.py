"""The plan of a judging: which of the open questions must be sent, and what that is likely to cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from recorder.ingest.stored import redaction
from replay.judging.prompt import SYSTEM, request_text
from replay.judging.provider import LONGEST_REPLY, Provider
from replay.judging.questions import Question, hash_of, open_questions
from replay.judging.transcript import Excerpt, exchange_at, tokens_in, whole_trace
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.config.project import SETTINGS_FILE, JudgeSettings, Project
from tracestore.errors import InputError, StoreError
from tracestore.model.answers import StoredAnswer
from tracestore.model.events import Event, Json
from tracestore.query.prices import context_window, cost_of_call
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import Snapshot, TraceReader, restarting
from tracestore.write.answers import AnswerWriter, pack_answers, stored_answers
from tracestore.write.editing import edited_rows

_USUAL_CONTEXT = 128_000  # tokens, for a model that is not listed
_USUAL_REPLY = 400  # tokens
TOO_LONG = "the trace is too long for the model"


class PlannedRequest(NamedTuple):
    """One request. Its reply answers all its `questions`, since traces with the same text need only one."""

    questions: list[Question]
    text_hash: str
    tokens: int
    likely_cost: float | None


class TraceTexts:
    """The texts that the model is shown of traces, redacted by today's patterns."""

    def __init__(self, reader: TraceReader, project: Project, settings: JudgeSettings) -> None:
        self._reader, self._redact, self._may_shorten = reader, redaction(project.settings), settings.shorten
        context = settings.context_tokens or context_window(settings.model) or _USUAL_CONTEXT
        self.room = context - min(LONGEST_REPLY, context // 8) - tokens_in(SYSTEM)
        self.rows = lru_cache(1)(self._rows)
        self._whole = lru_cache(1)(self._whole_trace)

    def excerpt(self, question: Question) -> Excerpt:
        if question.seq is None:
            return self._whole(question.trace_id)
        return exchange_at(self.rows(question.trace_id), question.seq, question.request_seq)

    def _rows(self, trace_id: str) -> list[Json]:
        if not (rows := self._reader.events_of(trace_id)):
            raise StoreError(f"{trace_id} was deleted meanwhile.", "Run this again.")
        return edited_rows(rows, self._redact)

    def _whole_trace(self, trace_id: str) -> Excerpt:
        return whole_trace(self.rows(trace_id), self.room - _USUAL_REPLY if self._may_shorten else None)


@dataclass
class JudgingPlan:
    """What a judging will do.

    The `known` answers need no request: the model has seen that very text before, or a trace is `TOO_LONG`.
    `faults` are the keys and reasons of the bad answers that are stored already.
    """

    project: Project
    model: str
    provider: Provider
    texts: TraceTexts
    writer: AnswerWriter
    traces: int
    errors: list[str]
    requests: list[PlannedRequest] = field(default_factory=list)
    known: list[tuple[Question, StoredAnswer]] = field(default_factory=list)
    shortened: set[str] = field(default_factory=set)
    faults: set[tuple[object, ...]] = field(default_factory=set)

    @property
    def likely_cost(self) -> float | None:
        """None if the model has no price."""
        costs = [request.likely_cost for request in self.requests]
        return None if None in costs else sum(filter(None, costs))

    def cost_of(self, usage: Event) -> float | None:
        return cost_of_call(self.model, usage, self.project.settings.prices)


@contextmanager
def planned(
    store: Store,
    selection: Selection,
    rules: Sequence[str],
    profile: str | None,
    rules_dirs: Sequence[Path],
    reading: AbstractContextManager[Callable[[int, int], None]],
) -> Iterator[JudgingPlan]:
    """A plan that is valid within the block. No trace can be deleted meanwhile, and so leave an answer behind.

    `reading` gives a function to tell how many questions have been prepared, and how many there are.
    """
    project, backend = Project.find(), backend_at(store.path)
    if not (settings := project.settings.judge):
        remedy = f"Write `judge: {{model: openai/NAME}}` in {SETTINGS_FILE}, or anthropic/NAME."
        raise InputError("No model is named to judge.", remedy)
    provider, rulebook = Provider(settings.model), Rulebook.load(project, rules_dirs)

    @restarting
    def begin(stack: ExitStack) -> tuple[Snapshot, Evaluators, list[Question]]:
        snapshot = stack.enter_context(read_selected(store.path, selection, project)).snapshot
        evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
        return snapshot, evaluators, open_questions(snapshot, evaluators)

    with ExitStack() as stack:
        snapshot, evaluators, questions = begin(stack)
        texts = TraceTexts(stack.enter_context(closing(TraceReader(backend, snapshot))), project, settings)
        writer = AnswerWriter(backend, snapshot)
        plan = JudgingPlan(project, settings.model, provider, texts, writer, snapshot.count(), evaluators.cases.errors)
        with reading as progress:
            _fill(plan, questions, stored_answers(snapshot, "store.all_answers") if questions else [], progress)
        yield plan
    pack_answers(backend, writer.written)  # each was committed as it came


def _fill(
    plan: JudgingPlan, questions: list[Question], stored: list[StoredAnswer], progress: Callable[[int, int], None]
) -> None:
    sound = {(a.text_hash, a.question, a.seq): a for a in stored if a.model == plan.model and a.verdict != "unknown"}
    plan.faults = {(*answer.key, answer.reason) for answer in stored if answer.verdict == "unknown"}
    alike: dict[tuple[str, str, int | None], list[Question]] = defaultdict(list)
    for done, question in enumerate(questions):
        progress(done, len(questions))
        excerpt = plan.texts.excerpt(question)
        key = (text_hash := hash_of(excerpt.text)), question.statement, question.seq
        tokens = tokens_in(request_text(excerpt.text, question.statement, question.seq))
        if key in sound:
            plan.known.append((question, question.answered_as(sound[key])))
        elif tokens > plan.texts.room:
            reason = f"{TOO_LONG}: about {tokens:,} tokens, where it takes {plan.texts.room:,}"
            plan.known.append((question, question.unanswered(plan.model, reason)))
        else:
            if key not in alike:
                usage = Event("model_call", "", input_tokens=tokens + tokens_in(SYSTEM), output_tokens=_USUAL_REPLY)
                plan.requests.append(PlannedRequest(alike[key], text_hash, tokens, plan.cost_of(usage)))
            alike[key].append(question)
            plan.shortened.update([question.trace_id] * bool(excerpt.left_out))
