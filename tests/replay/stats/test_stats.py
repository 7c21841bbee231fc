"""`trace stats`."""

import time
from dataclasses import replace

import pytest

from replay.stats.projects import project_name
from tests.support.clock import timed
from tests.support.examples import OWN_RULES_ONLY, forbids
from tests.support.manual import console
from tests.support.projects import prepared_once
from tracecli.output import terminal

DAY = 86_400
PRICES = {"big": {"input": 10, "output": 0}, "small": {"input": 1, "output": 0}}


def asks(at, model="big", **fields):
    """A call of 10 seconds and a million tokens."""
    return "model", at, at + 10, {"model": model, "input_tokens": 10**6, "output_tokens": 5} | fields


def runs(at, line):
    return "bash", at, at + 5, {"args": {"command": line}}


@prepared_once
def add_sessions(trace):
    """Sunday 1 March, on into Monday; Sunday alone; a warm-up; and a replay."""
    trace.write("evals/trace.yaml", OWN_RULES_ONLY | {"prices": PRICES})
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write("evals/rules/use-uv.sql", forbids("pip"))
    stop = ("prompt", DAY + 90, DAY + 90, {"kind": "interruption", "author": None})
    late = timed("late", ("prompt", 0, 0), asks(DAY - 60), asks(DAY + 60, "small"), runs(DAY + 70, "rm a"), stop)
    short = timed("short", ("prompt", 0, 0), asks(5), runs(20, "ls"))
    trace.store_parsed(
        [
            replace(late, root="/home/ann/shop", trace_model="big"),
            replace(short, root="/Users/bo/src/shop/.worktrees/fix", trace_model="big"),
            replace(timed("warm-up", asks(0, "small")), root="/home/ann/blog", trace_model="small"),
            replace(timed("replay", ("prompt", 0, 0), asks(5)), replay_of="short"),
        ]
    )


@pytest.fixture
def zone(monkeypatch):
    def enter(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    enter("UTC")
    yield enter
    monkeypatch.undo()
    time.tzset()


def stats(trace, columns, *options):
    return [tuple(row[name] for name in columns.split()) for row in trace.json("stats", *options)]


def test_a_session_is_split_between_local_days_by_its_calls(trace, zone):
    add_sessions(trace)
    columns = "day traces empty input_tokens cost active_seconds friction judged violated mean_cost"
    monday = ("2026-03-02", 1, 0, 10**6, 1, 15, 1, 1, 1, 1)
    assert stats(trace, columns) == [("2026-03-01", 3, 1, 3 * 10**6, 21, 35, 0, 2, 0, 10), monday]
    assert stats(trace, columns, "--since", "2026-03-02") == [monday]
    assert stats(trace, "week cost", "--by", "week", "--until", "2026-03-01") == [("2026-02-23", 21)]
    zone("Asia/Kathmandu")
    assert stats(trace, "day cost") == [("2026-03-01", 11), ("2026-03-02", 11)]


def test_groups_by_model_project_and_rule(trace, zone):
    add_sessions(trace)
    by_both = stats(trace, "project model traces cost violated", "--by", "project,model")
    assert by_both == [("blog", "small", 1, 1, 0), ("shop", "big", 2, 20, 0), ("shop", "small", 1, 1, 1)]
    assert stats(trace, "week rule judged rate", "--by", "week", "--by", "rule") == [
        ("2026-02-23", "careful", 2, 0),
        ("2026-02-23", "use-uv", 2, 0),
        ("2026-03-02", "careful", 1, 1),
        ("2026-03-02", "use-uv", 1, 0),
    ]


def test_a_terminal_gets_a_total_and_bars_as_the_manual_shows(trace, zone, monkeypatch):
    add_sessions(trace)
    monkeypatch.setattr(terminal, "width", lambda: 80)
    command, shown = console("exploring.md", "Spending and trends")
    assert trace(*command) == (0, shown, "")


def test_one_figure_for_several_calls_is_shared_among_their_models(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY | {"prices": PRICES})
    trace.store_parsed([timed("t", ("prompt", 0, 0), asks(0, "small"), asks(20, cost=22), asks(40, "homemade"))])
    assert stats(trace, "model cost cost_estimated unpriced_models", "--by", "model") == [
        ("big", 20, False, []),
        ("small", 2, False, []),
        ("homemade", None, False, ["homemade"]),
    ]


def test_a_name_from_a_trace_stays_text(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.store_parsed([replace(timed("t", asks(0)), root="/a/=@all\x1b")])
    cells = {"table": "\n=@all\\x1b ", "csv": "\n'=@all\\x1b,", "markdown": "\n| `=@all\\x1b` |"}
    for style, cell in cells.items():
        assert cell in trace("stats", "--by", "project", "--format", style).out


def test_an_unknown_key_and_an_empty_period(trace):
    add_sessions(trace)
    assert "Did you mean 'week'?" in trace("stats", "--by", "weeks").err
    assert trace("stats").status == 0  # so that the cache has other traces' rows
    assert trace("stats", "--since", "2026-04-01", "--format", "json") == (0, "[]\n", "No trace is selected.\n")


@pytest.mark.parametrize(
    "root",
    [
        "/home/ann/shop/",
        r"E:\code\shop",
        "/home/ann/shop/.claude/worktrees/fix",
        "/home/ann/.codex/worktrees/4b78/shop",
        "/home/ann/worktrees/shop/feat/basket",
        "/home/ann/shop/worktrees/fix",
        "/home/ann/shop-worktrees/fix",
    ],
)
def test_a_project_has_one_name_on_each_machine_and_in_each_worktree(root):
    assert project_name(root) == "shop"
