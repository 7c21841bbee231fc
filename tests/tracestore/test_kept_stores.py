"""The store of each format version in `data/stores/` must open for ever. Never write one of them again."""

import json
import shutil

import pytest

from tests.support.examples import ROOT
from tests.support.stores import texts_of
from tracestore.model.schema import FORMAT_VERSION

KEPT = ROOT / "tests/data/stores"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_kept_store_is_read_scored_and_compacted_without_loss(trace, version):
    kept = KEPT / str(version)
    assert kept.is_dir(), f"keep a store of format version {version}, as tests/data/README.md says"
    shutil.copytree(kept / "store", trace.store)
    expected = [json.loads(line) for line in (kept / "events.jsonl").read_bytes().splitlines()]
    recovered = json.loads((kept / "recovered.json").read_bytes())
    ids, columns = {row["trace_id"] for row in expected}, {name for row in expected for name in row}

    def check_events(columns):
        """Only the columns that there were then, since later ones may be added."""
        rows = trace.json("sql", "FROM events ORDER BY trace_id, seq")
        found = [[row[name] for name in columns] for row in rows if row["trace_id"] not in recovered]
        assert found == [[row.get(name) for name in columns] for row in expected]

    check_events(columns)
    health = trace.json("verify")
    assert (health["traces"], health["damaged"]) == (len(ids), [])
    assert trace.results("--rule", "destructive-command").keys() == ids

    assert trace("compact").status == trace("verify").status == 0
    check_events(columns - {"file_id"})
    assert {key: texts for key, texts in texts_of(trace.store).items() if key not in ids} == recovered


def test_kept_answers_are_read_and_compacted_without_loss(trace):
    for folder in ("1", "1-answers"):
        shutil.copytree(KEPT / folder / "store", trace.store, dirs_exist_ok=True)
    expected = [json.loads(line) for line in (KEPT / "1-answers/answers.jsonl").read_bytes().splitlines()]
    for _ in range(2):
        rows = trace.json("sql", "FROM answers ORDER BY trace_id, question")
        assert [{name: row[name] for name in kept} for row, kept in zip(rows, expected, strict=True)] == expected
        assert trace("compact").status == 0
