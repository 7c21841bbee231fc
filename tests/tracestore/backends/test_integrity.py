"""Files that are damaged, or of another format version."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.examples import bash, written
from tracestore.backends.local import LocalBackend
from tracestore.model.schema import FORMAT_KEY


def rewrite(file, change, version="1"):
    table = change(pq.read_table(file)).replace_schema_metadata({FORMAT_KEY: version})
    file.unlink()
    pq.write_table(table, file.with_name("rewritten.parquet"))


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[40] ^= 0xFF
    file.write_bytes(data)


DAMAGE = {
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "emptied": lambda file: file.write_bytes(b""),
    "flipped": flip_a_byte,
    "foreign": lambda file: pq.write_table(pa.table({"x": [1]}), file),
}


@pytest.mark.parametrize("harm", DAMAGE)
def test_every_command_names_a_damaged_file(trace, harm):
    trace.add(written("a"))
    [damaged] = trace.files()
    trace.add(written("b"))
    DAMAGE[harm](damaged)
    before = trace.files()
    for command in (
        ["evaluate"],
        ["list"],
        ["show", "b"],
        ["sql", "FROM traces"],
        ["compact"],
        ["import", "written.json"],
    ):
        done = trace(*command)
        assert (done.status, damaged.name in done.err) == (2, True), command
    assert trace.files() == before
    assert trace("verify").status == 1
    assert [entry["file"] for entry in trace.json("verify")["damaged"]] == [str(damaged)]


def test_one_changed_bit_is_found_at_the_end_of_a_big_store_and_in_a_renamed_file(trace):
    trace.add(written("bad", bash("git reset --hard")))
    [file] = trace.files()
    noise = pa.table({"noise": [random.Random(1).randbytes(33 << 20)]})
    table = pq.read_table(file).slice(0, 1).append_column("noise", noise["noise"])
    table = pa.concat_tables([table, pq.read_table(file).slice(1)], promote_options="default")
    file.unlink()
    backend = LocalBackend(trace.store)
    with backend.begin("0" * 12) as sink:
        pq.write_table(table, sink, compression="none", write_page_checksum=True)
    file = backend.commit("0" * 12)
    assert trace("list").status == 0
    file.write_bytes(file.read_bytes().replace(b"--hard", b"--hare"))
    for name in (file.name, "renamed.parquet"):
        file = file.rename(file.with_name(name))
        done = trace("list")
        assert (done.status, f"{name} is damaged" in done.err) == (2, True)


def test_verify_finds_a_trace_that_is_not_whole(trace):
    trace.add(written("a"))
    rewrite(trace.files()[0], lambda table: table.slice(1))
    assert "trace a has 1 rows for 2 events" in trace("verify").out


def test_a_newer_format_is_refused_by_name(trace):
    trace.add(written("a"))
    rewrite(trace.files()[0], lambda table: table, version="99")
    done = trace("list")
    assert done.status == 2
    assert "rewritten.parquet has format version 99" in done.err
    assert "Upgrade" in done.err


def test_files_with_fewer_or_more_columns_open_and_compact_without_loss(trace):
    trace.add(written("old"))
    rewrite(trace.files()[0], lambda table: table.drop_columns("reply").append_column("later", pa.array([1, 2])))
    trace.add(written("new"))
    assert trace.rows("SELECT count(*), count(reply) FROM events") == [(4, 0)]
    trace("compact")
    assert pq.read_table(trace.files()[0])["later"].drop_null().to_pylist() == [1, 2]
