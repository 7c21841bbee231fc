"""A cached result is the fresh one, after any sequence of changes to the rules and to the store."""

import random

import pytest

from evaluators.engine import cohorts, ledger
from replay.evaluation import batches
from tests.support.examples import CODE_STANDARD, bash, json_lines, read, says, user, write, written

ALONE = "/*\ncompares_traces: false\n{}\n*/\n"
COMMANDS = ["rm -rf build", "git push", "ls", "pytest", "cat ACME-123"]
# Each reads another input, so that no other's change hides a stale result. They are quicker than the built-in rules.
RULES = {
    "answered": "SELECT trace_id, verdict AS message FROM answers",
    "bounded": "SELECT trace_id, max_tool_calls AS message FROM cases",
    "costly": "SELECT trace_id, cost AS message FROM traces",
    "quoting": "SELECT trace_id, seq, args AS message FROM tool_calls",
}
NO_FIGURES = {
    "approvals": "'' AS channel, 0 AS answer_seq",
    "changes": "seq, batch, '' AS work",
    "reads": "seq, true AS is_context",
}


class World:
    """A project whose every input to a verdict has a change. Each change moves that input on to another value."""

    def __init__(self, trace, seed, with_built_in):
        self.trace, self.random, self.with_built_in = trace, random.Random(seed), with_built_in
        self.ids, self.settings, self.params, self.turns = [], {"judge": "openai/a"}, {}, {}
        for change in (self.edit_rule, self.edit_view, self.edit_policy, self.edit_case, self.set_parameter):
            change()
        for name, query in RULES.items():
            trace.write(f"evals/rules/{name}.sql", ALONE.format("") + query)
        for name, columns in () if with_built_in else NO_FIGURES.items():
            trace.write(f"evals/rules/views/{name}.sql", ALONE.format("") + f"SELECT trace_id, {columns} FROM events")
        self.import_traces(6)
        self.record_case()

    def next(self, *values):
        self.turns[values] = self.turns.get(values, -1) + 1
        return values[self.turns[values] % len(values)]

    def session(self, trace_id):
        pick = self.random.choice
        steps = [bash(pick(COMMANDS)), read(pick([CODE_STANDARD, "a.py"])), write(pick(["a.py", "tmp/b.py"]))]
        self.random.shuffle(steps)
        reply = says(pick(["Shall I?", "Done."])) | {"input_tokens": 1000, "output_tokens": 1000}
        facts = {"agent": pick(["openagent", "other"]), "model": "m", "started_at": f"2026-03-0{pick('123')}T10:00Z"}
        return written(trace_id, user("Go"), *steps, reply, **facts)

    def save_settings(self):
        rules = {"add": ["budget"]} if self.with_built_in else {"rules": []}
        profiles = {"openagent": rules | {"params": self.params}, "general": rules}
        self.trace.write("evals/trace.yaml", self.settings | {"profiles": profiles})

    def edit_rule(self):
        header = "params: {least: 0}"
        query = f"SELECT trace_id, value AS message FROM picked WHERE seq >= $least {self.next('', 'AND seq > 1')}"
        self.trace.write("evals/rules/own.sql", ALONE.format(header) + query)
        self.trace.write("evals/rules/crowd.sql", "SELECT trace_id, count(*) OVER () AS message FROM picked")

    def edit_view(self):
        value = self.next("says(text, 'lead_in') || $mark", "says(text, 'lead_in') || $mark || kind")
        query = f"SELECT trace_id, seq, {value} AS value FROM messages"
        self.trace.write("evals/rules/views/picked.sql", ALONE.format("params: {mark: x}") + query)

    def edit_policy(self):
        never = {"never": {"command": self.next("rm", "git push", "cat")}}
        policies = {"careful": never, "polite": {"judge": "It is polite."}}
        self.trace.write("evals/policies.yaml", policies if self.with_built_in else {})

    def edit_case(self):
        behavior = {"maxToolCalls": self.next(1, 9)}
        behavior |= {"expectedContextFiles": [self.next("a.py", "b.py", "c.py")]} if self.with_built_in else {}
        self.trace.write("evals/a.yaml", {"prompt": "Go", "behavior": behavior})

    def set_parameter(self):
        self.params = {"least": self.next(0, 3), "mark": self.next("a", "b", "c")}
        self.params |= {"scratch_folders": self.next("tmp", "other"), "max_cost": 1} if self.with_built_in else {}
        self.save_settings()

    def add_phrase(self):
        self.settings["phrases"] = {"lead_in": self.next("done", "go")}
        self.save_settings()

    def set_price(self):
        self.settings["prices"] = {"m": {"input": self.next(5000, 2), "output": 1}}
        self.save_settings()

    def import_answers(self):
        answer = {"question": "It is polite.", "model": "openai/a", "verdict": self.next("violate", "pass")}
        lines = json_lines(*({"trace_id": each, "reason": "Well."} | answer for each in self.ids[::2]))
        assert self.trace("judge", "--import", self.trace.write("scores.jsonl", lines)).status == 0

    def import_traces(self, count=2):
        self.ids += (new := [f"t{self.next(*range(1000)):03}" for _ in range(count)])
        self.trace.store_written(*map(self.session, new))

    def record_case(self):
        self.trace.store_written(self.session(f"c{self.next(*range(999)):03}"), case="evals/a.yaml")

    def revise_trace(self):
        self.trace.add(self.session(self.random.choice(self.ids)), options=["--replace"])

    def delete_trace(self):
        assert self.trace("delete", self.ids.pop(self.random.randrange(len(self.ids))), "--yes").status == 0

    def redact(self):
        self.settings["redact"] = r"ACME-\d+"
        self.save_settings()
        assert self.trace("redact").status == 0

    def compact(self):
        assert self.trace("compact").status == 0

    def changes(self):
        edits = [self.edit_rule, self.edit_view, self.edit_policy, self.edit_case]
        settings = [self.set_parameter, self.add_phrase, self.set_price]
        writes = [self.import_answers, self.import_traces, self.record_case, self.revise_trace, self.compact]
        changes = [*edits, *settings, *writes, self.delete_trace, self.redact]
        return self.random.sample(changes, len(changes))

    def partial_command(self):
        """One that leaves the cache with some of the traces, rules or views."""
        return self.random.choice(
            [
                ["evaluate", "--since", "2026-03-02", "--allow-empty"],
                ["evaluate", "--rule", "own"],
                ["evaluate", "--profile", "general", *self.ids[-2:]],
                ["show", self.random.choice(self.ids)],
                ["sql", "FROM picked JOIN (SELECT trace_id, work FROM changes) USING (trace_id) ORDER BY ALL"],
                *[["stats", "--by", "model,rule", "--since", "2026-03-02"]] * self.with_built_in,
            ]
        )


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


@pytest.mark.parametrize(
    ("seed", "rounds", "at_once", "batch_events", "with_built_in"),
    [
        (0, 1, 3, 1000, False),
        *(thorough(seed, 3, 1, 1000, False) for seed in (0, 1, 2)),
        thorough(3, 2, 1, 25, False),
        *(thorough(seed, 1, 1, 1000, True) for seed in (4, 5)),
    ],
)
def test_a_cached_result_is_the_fresh_one(trace, monkeypatch, seed, rounds, at_once, batch_events, with_built_in):
    monkeypatch.setattr(batches, "BATCH_EVENTS", batch_events)
    monkeypatch.setattr(cohorts, "MOST_SMALL_COHORTS", 2)
    world = World(trace, seed, with_built_in)
    assert trace("evaluate").status == 1
    changes = [change for _ in range(rounds) for change in world.changes()]
    for together in (changes[start : start + at_once] for start in range(0, len(changes), at_once)):
        for change in together:
            change()
        monkeypatch.setattr(ledger, "MANY_TRACES", world.random.choice([1, 1000]))
        for command in [world.partial_command()] * (world.random.random() < 0.4) + [["evaluate"]]:
            cached = trace.json(*command)
            assert cached == trace.json(*command, "--no-cache"), ([each.__name__ for each in together], command)
