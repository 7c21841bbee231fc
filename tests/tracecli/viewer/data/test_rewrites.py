"""A write over a file, set against what the trace showed of it."""

from tests.support.examples import bash, call, read, written
from tracecli.viewer.data.rewrites import patch_of
from tracestore.query.reader import read as read_store

WHOLE = read("a.py", output="<content>\n1: one\n2: two\n\n(End of file - total 2 lines)\n</content>")
PART = read("a.py", output="<content>\n2: two\n\n(End of file - total 2 lines)\n</content>")
EDIT = call("edit", {"filePath": "a.py", "oldString": "two", "newString": "2"})
WRITE = call("write", {"filePath": "a.py", "content": "one\nthree\n"})
PATCHES = {
    "read": ([WHOLE], "against the file as of #0\n one\n-two\n+three"),
    "edited": ([WHOLE, PART, EDIT], "against the file as of #2\n one\n-2\n+three"),
    "edit failed": ([WHOLE, EDIT | {"status": "error"}], "against the file as of #0\n one\n-two\n+three"),
    "written": (
        [WRITE | {"args": {"filePath": "a.py", "content": "one\n"}}],
        "against the file as of #0\n one\n+three",
    ),
    "read in part": ([PART], None),
    "changed by the shell": ([WHOLE, bash("sed -i s/two/2/ a.py")], None),
    "formatted": ([WHOLE, bash("ruff format src/*.py")], None),
}


def test_only_a_text_that_is_known_whole_is_compared(trace):
    trace.store_written(*(written(name, *steps, WRITE) for name, (steps, _) in PATCHES.items()))
    with read_store(trace.store) as snapshot:
        for name, (_, patch) in PATCHES.items():
            snapshot.focus("trace_id = ?", name)
            assert patch_of(snapshot, snapshot.records("FROM events ORDER BY seq")[-1]) == patch, name
