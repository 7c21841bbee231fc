"""A store that several processes, or several git branches, change at once."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.examples import user, written
from tests.support.stores import texts_of

WRITERS = 8
TEXTS = "SELECT trace_id, list(text ORDER BY seq) AS texts FROM events GROUP BY trace_id"


def saying(texts):
    return [written(key, *map(user, said)) for key, said in texts.items()]


def test_eight_writers_a_compaction_and_readers_at_once(trace, forked):
    before = {"neighbour": ["one", "two"], "shared": ["old"]}
    trace.add(*saying(before))
    offers = [{f"own{n}": [f"own {n}", "and more"], "shared": ["new", "newer"]} for n in range(WRITERS)]
    logs = [trace.write(f"{n}.json", saying(offer)) for n, offer in enumerate(offers)]
    after = before | {key: texts for offer in offers for key, texts in offer.items()}
    acknowledged = dict(before)

    def succeed(*command):
        ended = forked(*command)
        assert ended.status == 0, ended.err
        return ended.out

    def write(log, offer):
        succeed("import", log)
        acknowledged.update(offer)

    def compact():
        succeed("compact")

    def read():
        due = dict(acknowledged)
        seen = {row["trace_id"]: row["texts"] for row in json.loads(succeed("sql", TEXTS, "--format", "json"))}
        assert seen.keys() >= due.keys()
        assert [key for key, texts in seen.items() if texts not in (due.get(key), after[key])] == []

    def while_they_write(action):
        while True:
            action()
            if all(writer.done() for writer in writers):
                return

    with ThreadPoolExecutor(WRITERS + 3) as pool:
        writers = list(map(pool.submit, [write] * WRITERS, logs, offers))
        others = [pool.submit(while_they_write, action) for action in (compact, read, read)]
    for each in (*writers, *others):
        each.result()

    assert texts_of(trace.store) == after
    compact()
    assert trace.json("verify") == {"files": 1, "traces": len(after), "damaged": [], "doubled": []}
    assert texts_of(trace.store) == after


def test_two_git_branches_merge(trace):
    trace.write(".gitignore", "/written.json\n")
    trace.store.mkdir()
    trace.add(*saying({key: ["old"] for key in ("untouched", "edited", "deleted")}))
    trace.commit()

    trace.git("switch", "--quiet", "--create", "theirs")
    trace.add(*saying({"edited": ["new"], "theirs": ["added"], "both": ["added"]}))
    trace.commit()

    trace.git("switch", "--quiet", "main")
    trace.add(*saying({"ours": ["added"], "both": ["added"]}))
    assert trace("delete", "deleted", "--yes").status == trace("compact").status == 0
    trace.commit()

    # Both sides rewrote the first file, which git may take for a renaming. Users then keep every file, as this does.
    # The default strategy of git before 2.50 ignores the option.
    trace.git("merge", "--quiet", "--no-edit", "--strategy=recursive", "--strategy-option=no-renames", "theirs")
    merged = {"untouched": ["old"], "edited": ["new"], "ours": ["added"], "theirs": ["added"], "both": ["added"]}
    assert texts_of(trace.store) == merged
    assert {copy["trace_id"] for copy in trace.json("verify")["doubled"]} == {"untouched", "edited", "deleted", "both"}

    trace("compact")
    assert (texts_of(trace.store), trace("verify").status) == (merged, 0)
