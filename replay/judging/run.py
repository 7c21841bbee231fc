"""The run of a judging: its requests go out side by side, and each answer is stored as it comes."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

import httpx

from recorder.ingest.stored import text_redaction
from recorder.process.signals import Stop
from replay.judging.pacing import Pace
from replay.judging.plan import TOO_LONG, JudgingPlan, PlannedRequest
from replay.judging.prompt import judgement_in, request_text
from replay.judging.provider import TIMEOUT, Completion, QuestionFailedError, TooLongError
from replay.judging.questions import Question
from replay.judging.transcript import tokens_in
from tracestore.errors import AgentError
from tracestore.model.answers import StoredAnswer
from tracestore.model.events import Event

_GLANCE_SECONDS = 0.05
_FAILURES_IN_A_ROW = 3
_SMALLEST_CONTEXT = 2_000  # tokens


@dataclass(frozen=True)
class Answered:
    """The answer to one question. One that is `unknown` will be asked again."""

    trace_id: str
    rule: str
    seq: int | None
    verdict: str
    reason: str
    events: list[int]
    left_out: int


@dataclass
class Judging:
    """The result of `trace judge`. If it was `stopped`, that says why so many questions are `unasked`."""

    model: str
    questions: int
    unasked: int
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    stopped: str | None = None
    answers: list[Answered] = field(default_factory=list)


class JudgingRun:
    """The sender of a plan's requests. `changed` is told of each new answer, and `tell` of a wait."""

    def __init__(
        self,
        plan: JudgingPlan,
        jobs: int,
        max_cost: float | None,
        changed: Callable[[Judging], None],
        tell: Callable[[str], None],
    ) -> None:
        self._plan, self._jobs, self._max_cost, self._changed = plan, jobs, max_cost, changed
        self._pace, self._stop = Pace(tell), Stop()
        self._redact = text_redaction(plan.project.settings)
        questions = len(plan.known) + sum(len(request.questions) for request in plan.requests)
        self._result = Judging(plan.model, questions, questions, cost=None if plan.likely_cost is None else 0)
        self._dearest = 1.0  # the most that a request has cost, as a multiple of its estimate
        self._failures = 0

    def run(self) -> Judging:
        with self._stop.on_signals():
            self._keep(self._plan.known)
            if self._plan.requests:
                asyncio.run(self._send_all())
        return self._result

    async def _send_all(self) -> None:
        waiting, result = deque(self._plan.requests), self._result
        running: dict[asyncio.Task[None], PlannedRequest] = {}
        limits = httpx.Limits(max_connections=self._jobs)
        async with httpx.AsyncClient(timeout=TIMEOUT, limits=limits) as client:
            while not self._stop.requested:
                # The first goes alone: it shows whether the key works, what the limits are and what a question costs.
                has_room = len(running) < (self._jobs if result.requests else 1) and not result.stopped
                if waiting and has_room and self._affords(waiting[0], *running.values()):
                    running[asyncio.create_task(self._send(client, waiting[0]))] = waiting[0]
                    waiting.popleft()
                    await asyncio.sleep(0)
                    continue
                if not running:
                    break
                done, _ = await asyncio.wait(running, timeout=_GLANCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    del running[task]
                    task.result()
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        if self._stop.requested and result.unasked:
            result.stopped = "Interrupted."
        elif waiting and not result.stopped:
            result.stopped = f"The next question would take the cost past ${self._max_cost:g}."

    def _affords(self, *requests: PlannedRequest) -> bool:
        likely = sum(request.likely_cost or 0 for request in requests) * self._dearest
        return self._max_cost is None or (self._result.cost or 0) + likely <= self._max_cost

    async def _send(self, client: httpx.AsyncClient, request: PlannedRequest) -> None:
        (question, *alike), texts = request.questions, self._plan.texts
        excerpt, event_count = texts.excerpt(question), len(texts.rows(question.trace_id))
        text = request_text(excerpt.text, question.statement, question.seq)
        answer = question.unanswered(self._plan.model)._replace(text_hash=request.text_hash, left_out=excerpt.left_out)
        try:
            completion = await self._plan.provider.complete(client, self._pace, text)
        except TooLongError as error:
            answer = answer._replace(reason=f"{TOO_LONG}: {error.cause.rstrip('.')}")
        except QuestionFailedError as error:
            answer, self._failures = answer._replace(reason=error.cause.rstrip(".")), self._failures + 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self._result.stopped = f"{self._failures} requests failed in a row."
        except AgentError as error:
            self._result.stopped = self._redact(str(error))
            return
        else:
            answer, self._failures = self._paid(_read(answer, completion, text, event_count), request, completion), 0
        answer = answer._replace(reason=self._redact(answer.reason))
        self._keep([(question, answer), *((each, each.answered_as(answer)) for each in alike)])
        self._changed(self._result)

    def _paid(self, answer: StoredAnswer, request: PlannedRequest, completion: Completion) -> StoredAnswer:
        """`answer` with its cost, which is counted. Tokens that the provider does not report are estimated."""
        usage, result = completion.usage, self._result
        if usage.input_tokens is None:
            usage = Event("model_call", "", input_tokens=request.tokens, output_tokens=tokens_in(completion.text))
        cost = self._plan.cost_of(usage)
        result.requests += 1
        result.input_tokens += usage.input_tokens or 0
        result.output_tokens += usage.output_tokens or 0
        if cost and request.likely_cost:
            result.cost, self._dearest = (result.cost or 0) + cost, max(self._dearest, cost / request.likely_cost)
        return answer._replace(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cost=cost)

    def _keep(self, answers: list[tuple[Question, StoredAnswer]]) -> None:
        new = (answer for _, answer in answers if (*answer.key, answer.reason) not in self._plan.faults)
        self._plan.writer.add([answer._replace(answered_at=datetime.now(UTC)) for answer in new])
        for question, answer in answers:
            said = answer.verdict or "unknown", answer.reason or "", answer.events or [], answer.left_out
            self._result.answers.append(Answered(question.trace_id, question.rule, question.seq, *said))
        self._result.unasked -= len(answers)


def _read(answer: StoredAnswer, completion: Completion, text: str, event_count: int) -> StoredAnswer:
    """`answer` with what the model said, or with what is wrong with that."""
    # Some servers drop what does not fit, and say nothing. No model reads more than a word to a token.
    seen = completion.usage.input_tokens or 0
    if _SMALLEST_CONTEXT <= seen < 0.8 * len(re.findall(r"\w+", text)):
        return answer._replace(reason=f"{TOO_LONG}: the server read only {seen:,} tokens of it")
    try:
        judgement = judgement_in(completion.text, event_count)
    except ValueError as error:
        return answer._replace(reason="the model's reply ran out of room" if completion.is_cut else str(error))
    return answer._replace(verdict=judgement.verdict, reason=judgement.reason, events=judgement.events)
