"""Codex's threads that span several rollouts, the history that one copies from another, and their tokens."""

import gzip

import pytest

from tests.support.rollouts import called, counted, event, recorded, rollout_of, said, typed

STORY = """SELECT coalesce(e.text, 'back to ' || coalesce(target.text, '?')) FROM events e
    LEFT JOIN events target ON target.trace_id = e.trace_id AND target.seq = e.call_seq
    WHERE e.trace_id = '{}' AND (e.author = 'human' OR e.kind = 'rewind') ORDER BY e.seq"""
TOKENS = "SELECT input_tokens FROM events WHERE input_tokens NOTNULL AND NOT copied ORDER BY trace_id, seq"


def clocked(minute):
    return f"019d0000-{minute:04}-7abc-9def-0123456789ab"


def started(minute):
    time = f"2026-03-01T14:{minute:02}:00Z"
    return {"at": time, "timestamp": time}


def turn(turn_id, prompt, total, last):
    """Five lines."""
    return [event("task_started", turn_id=turn_id), *typed(prompt), said("assistant", "Done."), counted(total, last)]


def going_on(thread_id, minute, base, start, *lines, **meta):
    history = {"thread_id": base, "end_ordinal_exclusive": start}
    return rollout_of(thread_id, *lines, first=start, history_base=history, **started(minute), **meta)


def name(minute, day="sessions/2026/03/01"):
    return f"{day}/rollout-2026-03-01T14-{minute:02}-00-{TOP}{f'_{clocked(minute)}' if minute else ''}.jsonl"


def column(trace, query):
    return [value for (value,) in trace.rows(query)]


TOP = clocked(0)
FIRST = rollout_of(TOP, turn("a", "Red", 10, 10), turn("b", "Blue", 30, 20), first=0, **started(0))
SECOND = going_on(TOP, 10, TOP, 6, counted(10, 10), turn("c", "Green", 50, 40), turn("d", "Pink", 130, 80))
THIRD = going_on(TOP, 20, clocked(10), 13, turn("e", "Grey", 210, 160))
WHOLE = ["Red", "Blue", "back to Blue", "Green", "Pink", "back to Pink", "Grey"]


@pytest.mark.parametrize("form", ["folder", "with copies", "joined", "the last named"])
def test_a_reverted_thread_has_each_turn_once(trace, form):
    trace.write(name(0), FIRST)
    second = trace.write(name(10), SECOND)
    paths = [trace.write(name(20, "sessions/2026/03/02"), THIRD)] if form == "the last named" else ["sessions"]
    if form == "joined":
        paths = [trace.write("all.jsonl", THIRD + FIRST + SECOND)]
    elif form != "the last named":
        trace.write(name(20), THIRD)
    if form == "with copies":
        second.with_suffix(".jsonl.gz").write_bytes(gzip.compress(SECOND.encode()))
        paths.append(trace.write(name(0, "archived_sessions"), "".join(FIRST.splitlines(keepends=True)[:6])))
    assert trace.json("import", *paths)["warnings"] == []
    assert column(trace, STORY.format(TOP)) == WHOLE
    assert column(trace, TOKENS) == [10, 20, 40, 80, 160]


def test_a_revert_to_the_start_names_no_history(trace):
    trace.write(name(0), FIRST)
    trace.write(name(10), rollout_of(TOP, turn("c", "Green", 40, 40), first=0, **started(10)))
    trace("import", "sessions")
    assert column(trace, STORY.format(TOP)) == ["Red", "Blue", "back to Red", "Green"]
    assert column(trace, TOKENS) == [10, 20, 40]


@pytest.mark.parametrize("order", [1, -1])
def test_rollouts_that_are_imported_apart_add_up(trace, order):
    files = [trace.write(name(0, "old"), FIRST), trace.write(name(10, "new"), SECOND)]
    warnings = [trace.json("import", file)["warnings"] for file in files[::order]][::order]
    assert [[each["kind"] for each in found] for found in warnings] == [[], ["missing_rollout"]]
    assert column(trace, STORY.format(TOP)) == ["Red", "Blue", "back to ?", "Green", "Pink"]
    assert column(trace, TOKENS) == [10, 20, 40, 80]
    assert trace("export", "--as", "written").status == 0
    trace("import", *files)
    assert column(trace, STORY.format(TOP)) == WHOLE[:5]


def test_a_fork_inherits_what_stood_when_it_was_made(trace):
    fork = going_on("fork", 15, clocked(10), 18, counted(130, 80), turn("f", "Gold", 135, 5), forked_from_id=TOP)
    for minute, rollout in ((0, FIRST), (10, SECOND), (20, THIRD)):
        trace.write(name(minute), rollout)
    trace("import", "sessions", trace.write("fork.jsonl", fork))
    assert column(trace, STORY.format("fork")) == ["Red", "Green", "Pink", "Gold"]
    trace("import", "fork.jsonl", "--store", "alone")
    query = "SELECT prompts, input_tokens FROM traces WHERE trace_id = 'fork'"
    assert trace.rows(query) == trace.rows(query, "--store", "alone") == [(1, 5)]


def test_copied_history_is_told_from_a_threads_own(trace):
    spawned = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "gone"}}}}
    forked = spawned | {"forked_from_id": "gone"}
    old, own = turn(clocked(1), "Red", 10, 10), turn(clocked(40), "Blue", 17, 7)
    shapes = [
        ([("session_meta", {"id": "gone"}), *old, *own], forked),
        ([*old, *own], forked),
        ([*old, *own], spawned),
        ([*old, *own], {"forked_from_id": "gone"}),
        ([*old[1:], *own], forked),
        ([*old, *own], forked | {"first": 0, "subagent_history_start_ordinal": 6}),
        (
            [*turn("1", "Red", 10, 10), *turn("2", "Blue", 17, 7)],
            forked | {"first": 0, "subagent_history_start_ordinal": 6},
        ),
        ([*old, *own], forked | {"first": 0, "subagent_history_start_ordinal": 11}),  # as a migration leaves it
        (own, spawned | {"first": 0, "subagent_history_start_ordinal": 6}),
        (own, forked),
    ]
    for number, (lines, meta) in enumerate(shapes, 20):
        trace.write(f"logs/{number}.jsonl", rollout_of(clocked(number), lines, **started(number), **meta))
    trace("import", "logs")
    query = """SELECT list(text) FILTER (author IN ('human', 'parent')), sum(input_tokens) FROM events WHERE NOT copied
        GROUP BY session_id ORDER BY session_id"""
    assert trace.rows(query) == [(["Blue"], 7)] * len(shapes)


def test_a_copied_call_starts_no_subagent(trace):
    def spawning(key, child):
        return [event("task_started", turn_id=clocked(1)), called(key, "spawn_agent", f'{{"agent_id": "{child}"}}')]

    first, second = clocked(20), clocked(21)
    history = [*spawning("a", first), *spawning("b", second)]
    trace.write("logs/top.jsonl", rollout_of(TOP, *history, **started(0)))
    meta = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": TOP}}}, "forked_from_id": TOP}
    for minute, child in ((20, first), (21, second)):
        own = turn(clocked(40), "Look", 7, 7)
        trace.write(f"logs/{minute}.jsonl", rollout_of(child, *history, own, **started(minute), **meta))
    assert trace.json("import", "logs")["warnings"] == []
    assert trace.rows("SELECT DISTINCT depth FROM events WHERE author = 'parent'") == [(1,)]


def test_a_total_that_starts_anew_or_is_written_as_text(trace):
    turns = turn("a", "Red", 10, 10), turn("b", "Blue", 25, 25), turn("c", "Green", "31", "6"), turn("d", "Pink", 4, 4)
    path = trace.write("rollout.jsonl", rollout_of("t", *turns, counted("many", 1)))
    done = trace("import", path)
    assert "rollout.jsonl:22: a record is not of the expected shape: input_tokens is not a number." in done.err
    assert column(trace, TOKENS) == [10, 25, 6, 4]


def test_each_call_has_its_own_model_tier_and_tokens(trace):
    def settings(tier):
        return event("thread_settings_applied", thread_settings={"model": "small", "service_tier": tier})

    usage = {"input_tokens": 10, "cached_input_tokens": 3, "cache_write_input_tokens": 2}
    answer = said("assistant", "Done.")
    first = [settings("priority"), *typed("Red"), answer, recorded("r1", 0, usage=usage)]
    first.append(event("token_count", info={"total_token_usage": usage, "last_token_usage": usage}))
    compaction = [recorded("r2", 20, model="large"), recorded("r2", 20), ("compacted", {}), counted(10, 0)]
    without_records = [settings("default"), ("turn_context", {"model": "older"}), *turn("b", "Blue", 50, 40)]
    trace("import", trace.write("rollout.jsonl", rollout_of("t", first, compaction, without_records)))
    query = "SELECT model, service_tier, input_tokens, cache_write_tokens FROM events WHERE kind = 'model_call'"
    assert trace.rows(f"{query} ORDER BY seq") == [
        ("small", "priority", 10, 2),
        ("large", "priority", 20, 0),
        ("older", None, 40, 0),
    ]


@pytest.mark.parametrize("imports", [["logs"], ["logs/top", "logs/guardian"], ["logs/guardian", "logs/top"]])
def test_a_guardians_call_counts_once_wherever_it_is_logged(trace, imports):
    def mirrored(response_id, tokens):
        fields = {"guardian": {"model": "judge"}, "token_usage": {"input_tokens": tokens}}
        return event("raw_response_completed", response_id=response_id, **fields)

    own = [("turn_context", {"model": "judge"}), *typed("May it?"), said("assistant", "Yes."), recorded("r1", 100)]
    meta = {"source": {"subagent": {"other": "guardian"}}, "parent_thread_id": "top", **started(1)}
    trace.write("logs/top/a.jsonl", rollout_of("top", turn("a", "Red", 1, 1), mirrored("r1", 100), mirrored("r2", 20)))
    trace.write("logs/guardian/a.jsonl", rollout_of("guardian", own, **meta))
    for path in imports:
        assert trace.json("import", path)["unknown_records"] == {}
    assert trace.rows("SELECT sum(input_tokens) FROM events WHERE model = 'judge' AND NOT copied") == [(120,)]
