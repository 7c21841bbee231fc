"""Shell lines that an earlier version stored are read as today's version would have stored them."""

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.examples import bash, read, written
from tracestore import Store
from tracestore.model.schema import FORMAT_KEY
from tracestore.query.reader import read as read_store

QUERY = "SELECT trace_id, files, commands, invocations FROM events ORDER BY trace_id, seq"


def as_first_released(file):
    """Without `invocations`, and with no file effect for a command behind `timeout`."""
    table = pq.read_table(file).drop_columns("invocations")
    files = [
        None if tool == "bash" else own
        for tool, own in zip(*table.select(["tool", "files"]).to_pydict().values(), strict=True)
    ]
    table = table.set_column(table.schema.get_field_index("files"), "files", pa.array(files, table["files"].type))
    pq.write_table(table.replace_schema_metadata({FORMAT_KEY: "1"}), file.with_name("old.parquet"))
    file.unlink()


def test_they_are_parsed_again_on_reading_and_for_good_by_compact(trace):
    steps = [read("a"), bash("cd web && timeout 60 rm -fvr ~/work old"), bash("# nothing")]
    trace.add(written("old", *steps, root="/srv/shop"))
    [file] = trace.files()
    trace.add(written("new", bash("ls"), root="/srv/shop"))
    expected = Store().sql(QUERY)
    as_first_released(file)

    assert Store().sql(QUERY) == expected
    assert trace.rows("SELECT flags FROM shell_commands WHERE program = 'rm'") == [(["-f", "-v", "-r"],)]
    deleted = "trace_id IN (SELECT trace_id FROM tool_calls WHERE files[2].path = 'web/old')"
    assert [row["trace_id"] for row in trace.json("list", "--where", deleted)] == ["old"]
    with read_store(trace.store) as snapshot:
        assert [row["invocations"] for row in snapshot.events_of("old")] == [row["invocations"] for row in expected[1:]]

    trace("compact")
    [file] = trace.files()
    rows = pq.read_table(file).sort_by([("trace_id", "ascending"), ("seq", "ascending")])
    assert rows.select(list(expected[0])).to_pylist() == expected
