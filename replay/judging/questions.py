"""The questions that the selected traces leave open: those of judged rules, and of replies that are `unclear`."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from evaluators.policies.compiler import ASK
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.scorer import build_views, score
from replay.judging.prompt import STANCE
from tracestore.errors import InputError
from tracestore.model.answers import StoredAnswer
from tracestore.query.answers import CONTENT_HASH
from tracestore.query.snapshot import Snapshot

UNCLEAR = "unclear replies"  # stands for them among the names of rules


class Question(NamedTuple):
    """One thing to ask about a trace: whether `statement` is true, or how the reply at `seq` meets `request_seq`."""

    trace_id: str
    content_hash: str
    rule: str
    statement: str
    seq: int | None = None
    request_seq: int | None = None

    def unanswered(self, model: str, reason: str = "") -> StoredAnswer:
        asked = self.trace_id, self.content_hash, self.statement, model, self.seq
        return StoredAnswer(*asked, verdict="unknown", reason=reason)

    def answered_as(self, other: StoredAnswer) -> StoredAnswer:
        """The answer that another trace with the same text has got, and paid for."""
        unpaid = other._replace(input_tokens=None, output_tokens=None, cost=None)
        return unpaid._replace(trace_id=self.trace_id, content_hash=self.content_hash)


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def open_questions(snapshot: Snapshot, evaluators: Evaluators) -> list[Question]:
    """The questions with no sound answer, those about one trace together, the newest trace first."""
    judged = {name for name, rule in evaluators.rulebook.rules.items() if rule.is_judged}
    judged |= {name for own in evaluators.cases.policies.values() for name in own if own[name].policy.judge}
    for name in sorted(set(evaluators.only) - judged):
        raise InputError(f"{name} is not judged by a model.", "Name a policy that has `judge`.")
    found = [*_of_rules(snapshot, evaluators, judged), *([] if evaluators.only else _of_replies(snapshot, evaluators))]
    age = {trace_id: place for place, trace_id in enumerate(reversed(snapshot.trace_ids()))}
    distinct = {question._replace(rule=""): question for question in reversed(found)}
    return sorted(distinct.values(), key=lambda each: (age[each.trace_id], each.rule, each.seq))


def _of_rules(snapshot: Snapshot, evaluators: Evaluators, judged: set[str]) -> Iterator[Question]:
    if not judged:
        return
    profiles = evaluators.profiles.items()
    score(snapshot, replace(evaluators, profiles={n: replace(p, rules=[*judged & {*p.rules}]) for n, p in profiles}))
    for trace_id, content_hash, case_path, rule in snapshot.rows(
        f"""SELECT trace_id, {CONTENT_HASH}, case_path, rule FROM scores.verdicts JOIN store.selected USING (trace_id)
        WHERE verdict = 'unknown' AND ends_with(why, ?) ORDER BY rule""",
        ASK,
    ):
        own = evaluators.cases.policies.get(case_path, {}).get(rule)
        policy = own.policy if own else evaluators.rulebook.rules[rule].policy if rule in judged else None
        if policy and policy.judge:
            yield Question(trace_id, content_hash, rule, policy.judge)


def _of_replies(snapshot: Snapshot, evaluators: Evaluators) -> Iterator[Question]:
    query = f"""
        SELECT trace_id, {CONTENT_HASH}, seq, request_seq
        FROM replies JOIN store.selected USING (trace_id) SEMI JOIN (FROM events WHERE NOT copied) USING (trace_id, seq)
        WHERE stance = 'unclear'"""
    build_views(snapshot, evaluators, query)
    for trace_id, content_hash, seq, request_seq in snapshot.rows(query):
        yield Question(trace_id, content_hash, UNCLEAR, STANCE, seq, request_seq)
