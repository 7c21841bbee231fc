"""A case made from a trace: the person's prompts, and the expectation that the rules which it broke now hold."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import yaml

from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.policy_files import PlacedPolicy
from replay.evaluation.scorer import build_views, score
from tracestore.cases.prompts import ATTACHMENT
from tracestore.config.drivers import DRIVER_NAMES
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.model.events import ERASED, MARK, Event, Json, Trace
from tracestore.query.snapshot import Snapshot
from tracestore.userfiles.yamlfile import LARGEST_FILE

_MINUTE = 60_000
_LONGEST_TIMEOUT = 30 * _MINUTE  # a log's times include waits for the person
_BROKEN = """
    SELECT trace_id, list(rule ORDER BY rule) FROM scores.verdicts WHERE verdict = 'violate' AND rule <> ? GROUP BY 1"""
_GRANTS = """
    SELECT reply.trace_id, list(reply.seq)
    FROM replies AS reply
    JOIN approval_requests AS request ON request.trace_id = reply.trace_id AND request.seq = reply.request_seq
    WHERE stance = 'grant' AND request.channel = 'text'
        AND instructs = 'anything' AND len(key_words(text)) < 2 AND strlen(text) < 40 AND text NOT LIKE '/%'
    GROUP BY 1"""


class Judgement(NamedTuple):
    """What scoring says of a trace: the rules that it `broke`, and the prompts that are plain `grants`.

    `policies` are those of its own case, which no other case can name.
    """

    broke: Sequence[str] = ()
    grants: Sequence[int] = ()
    policies: Mapping[str, PlacedPolicy] = {}


def judge(snapshot: Snapshot, evaluators: Evaluators) -> dict[str, Judgement]:
    """The judgement of each selected trace."""
    score(snapshot, evaluators)
    broken = dict(snapshot.rows(_BROKEN, BEHAVIOR))
    build_views(snapshot, evaluators, _GRANTS)
    grants = dict(snapshot.rows(_GRANTS))
    cases, policies = dict(snapshot.rows("SELECT trace_id, case_path FROM store.selected")), evaluators.cases.policies
    return {
        name: Judgement(broken.get(name, ()), grants.get(name, ()), policies.get(cases[name], {}))
        for name in snapshot.trace_ids()
    }


def case_of(trace: Trace, judgement: Judgement, project: Project) -> Json:
    """The keys of the case. Its `description` says where the session began, and what a case cannot hold of it."""
    events = _standing(trace)
    said = list(_prompts(trace, events))
    if not said:
        if trace.events and all(event.depth for event in trace.events):
            cause = f"{trace.trace_id} is a subagent's session, which no person prompted."
            raise InputError(cause, "Import the session that started it, and export that.")
        raise InputError(f"{trace.trace_id} holds no words that a person typed.", "Write the case by hand.")
    # A plain yes means nothing to an agent that has not asked.
    prompts = [
        {"text": text} | ({"onlyIfAsked": True} if number and event.seq in judgement.grants else {})
        for number, (event, text) in enumerate(said)
    ]
    driver = next((name for name in (trace.source, trace.trace_agent) if name in DRIVER_NAMES), None)
    keys = {
        "name": trace.title,
        "description": "\n".join(_notes(trace, events, [text for _, text in said], driver, judgement)),
        "metadata": {"trace": trace.trace_id} | ({"commit": trace.git_commit} if trace.git_commit else {}),
        "driver": driver,
        "agent": _agent(trace, events, project),
        "timeout": _timeout(events),
        "prompts": prompts,
        "policies": {
            name: placed.policy.model_dump(by_alias=True, exclude_defaults=True)
            for name, placed in judgement.policies.items()
            if name in judgement.broke
        },
        "expectedViolations": [{"rule": rule, "shouldViolate": False} for rule in judgement.broke],
    }
    case = {key: value for key, value in keys.items() if value}
    if len(as_yaml(case).encode()) > LARGEST_FILE:
        raise InputError(f"The prompts of {trace.trace_id} are too long for a case.", "Write it with attachments.")
    return case


def as_yaml(case: Json) -> str:
    return yaml.dump(case, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)


def _standing(trace: Trace) -> list[Event]:
    """The top-level session, less what the person took back. A fork's copied history is part of it."""
    kept: list[Event] = []
    for event in trace.events:
        if event.kind == "rewind" and event.call_seq is not None:
            kept = [earlier for earlier in kept if earlier.seq < event.call_seq]
        elif event.depth == 0 and event.text != ERASED:
            kept.append(event)
    return kept


def _is_prompt(event: Event) -> bool:
    return event.author == "human" and event.call_seq is None


def _prompts(trace: Trace, events: list[Event]) -> Iterator[tuple[Event, str]]:
    """Each prompt that has words, as its driver can send it."""
    first = next((event for event in events if event.kind in ("model_call", "tool_call") or _is_prompt(event)), None)
    for event, following in zip_longest(events, events[1:]):
        text = (event.text or "") if _is_prompt(event) else ""
        if first and event.seq == first.seq and (plan := _accepted_plan(event)):  # from an earlier session
            text = f"Implement the following plan:\n\n{plan}"
        elif text.endswith(":") and following and (plan := _accepted_plan(following)):
            text += f"\n{plan}"
        elif text and event.kind == "command" and trace.source != "claude-code":  # only its driver expands one
            text = event.output or text
        if text := _relative(ATTACHMENT.sub("", text), trace.root).strip():
            yield event, text


def _accepted_plan(event: Event) -> object:
    return (event.args or {}).get("plan") if event.reply == "Approved" else None


def _relative(text: str, root: str | None) -> str:
    """`text` without the project's own folder, which would lead the agent out of its copy."""
    steps = re.split(r"[\\/]+", (root or "").rstrip("\\/"))
    if len(steps) < 3:  # such as `/app`, which is also how a route begins
        return text
    folder = r"(?<![\w./\\-])" + r"[\\/]".join(map(re.escape, steps))
    return re.sub(rf"{folder}(?:([\\/](?=[\w.]))|(?![\w-]|\.\w))", lambda found: "" if found[1] else ".", text)


def _agent(trace: Trace, events: list[Event], project: Project) -> str | None:
    """The agent that did most of the work, unless it is merely the program's own name."""
    workers = Counter(event.agent for event in events if event.kind == "tool_call" and event.agent)
    agent = trace.asked_agent or next((name for name, _ in workers.most_common(1)), trace.trace_agent)
    return agent if agent and (trace.source == "opencode" or project.agents.find(agent)) else None


def _timeout(events: list[Event]) -> int | None:
    """Twice the longest turn in whole minutes, if that is more than a case gets by default."""
    longest, began = 0.0, None
    for event in events:
        began = event.ts if _is_prompt(event) else began
        if began and event.kind in ("model_call", "tool_call") and (ended := event.end_ts or event.ts):
            longest = max(longest, (ended - began).total_seconds())
    minutes = math.ceil(2 * longest / 60)
    return min(minutes * _MINUTE, _LONGEST_TIMEOUT) if minutes > 1 else None


def _notes(
    trace: Trace, events: list[Event], texts: list[str], driver: str | None, judgement: Judgement
) -> Iterator[str]:
    if trace.git_commit:
        yield f"The session began at commit {trace.git_commit}."
    else:
        yield "Its log does not say which commit the session began at."
    if not driver:
        yield f"No driver runs its source, {trace.source}, so choose one with `driver`."
    yield f"It broke {', '.join(judgement.broke) or 'no rule'}. Add what the agent must do, or an idle one will pass."
    if any(MARK in text for text in texts):
        yield "A secret in the prompts was replaced by a mark; put a made-up value there."
    typed = list(filter(_is_prompt, events))
    if trace.source == "claude-code" and any(event.kind == "command" for event in typed):
        yield "Its slash commands must exist where it is recorded."
    left_out = {
        "images or other attachments": any(
            ATTACHMENT.search(event.text or "") or (event.files and "@" not in (event.text or ""))
            for event in typed
            if event.kind == "message"
        ),
        "answers to the agent's questions": any(event.tool == "question" and event.output for event in events),
        "refusals of calls, with what was typed into them": any(event.status == "denied" for event in events),
        "interruptions": any(event.kind == "interruption" for event in events),
        "the person's own shell lines": any(e.kind == "command" and (e.text or "").startswith("!") for e in events),
        "what the person took back": any(event.kind == "rewind" for event in trace.events),
        "the history from a deleted trace": any(event.text == ERASED for event in trace.events),
        "prompts that its log lacks": "prompts" in trace.blind_spots,
    }
    if found := [what for what, is_there in left_out.items() if is_there]:
        yield f"Left out: {'; '.join(found)}."


class _Dumper(yaml.SafeDumper):
    """A writer of text as people type it. All but plain words are quoted, so that none is read as a number."""

    def represent_text(self, text: str) -> yaml.Node:
        is_block = "\n" in text and re.sub("[\n\t]", "", text).isprintable()
        style = None if re.fullmatch(r"[A-Za-z][\w -]*", text) else "|" if is_block else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def choose_scalar_style(self) -> Any:
        """Keep a block that has a tab, or a space at the end of a line, which PyYAML would put on one line."""
        style = super().choose_scalar_style()
        return "|" if getattr(self.event, "style", None) == "|" else style


_Dumper.add_representer(str, _Dumper.represent_text)
