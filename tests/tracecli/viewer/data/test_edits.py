"""An edit's arguments as a diff."""

import json

import pytest

from tracecli.viewer.data.edits import line_counts, split_edit

SIGNS = {"added": "+", "removed": "-", "same": " ", "heading": "@"}
PATCH = "*** Begin Patch\n*** Update File: a\n@@ def f\n x\n-y\n+z\n*** End Patch\n"


@pytest.mark.parametrize(
    ("args", "lines", "rest"),
    [
        ({"old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, [" a", "-b", "+c"], ["replace_all"]),
        ({"oldString": "a\n", "newString": ""}, ["-a"], []),
        ({"oldString": "a", "newString": "a\n"}, [" a", "+"], []),
        ({"path": "f", "content": "a\nb\n"}, ["+a", "+b"], ["path"]),
        ({"edits": [{"old_string": "a", "new_string": "b"}] * 2}, ["@edit 1", "-a", "+b", "@edit 2", "-a", "+b"], []),
        ({"patchText": PATCH}, ["@Update File: a", "@@@ def f", " x", "-y", "+z"], []),
        ({"diff": "--- a/f\n+++ b/f\n@@ -1 +1 @@\n--x\n"}, ["@--- a/f", "@+++ b/f", "@@@ -1 +1 @@", "--x"], []),
        ({"old_str": "1\n" * 2000 + "a", "new_str": "1\n" * 2000 + "b"}, [" 1"] * 4 + ["-a", "+b"], []),
        ({"content": 3, "edits": ["odd"]}, [], ["content", "edits"]),
    ],
)
def test_an_edit_is_a_diff_and_loses_no_argument(args, lines, rest):
    diff, others = split_edit(args)
    assert ([SIGNS[line.kind] + line.text for line in diff], list(others)) == (lines, rest)


def test_the_real_patch_is_shown_in_place_of_what_was_asked_for():
    diff, rest = split_edit({"file_path": "a.py", "content": "same\nnew"}, "@@ -1,2 +1,2 @@\n same\n-old\n+new")
    assert (diff[1:], rest) == ([("same", "same"), ("removed", "old"), ("added", "new")], {"file_path": "a.py"})


ONE_EDIT, WRITE = {"old_string": "a", "new_string": "b"}, {"content": "a\nb\nc\n"}


@pytest.mark.parametrize(
    ("args", "facts", "counts"),
    [
        (ONE_EDIT, {}, (1, 1)),
        (ONE_EDIT, {"status": "denied"}, None),
        (ONE_EDIT, {"status": "error"}, None),
        (ONE_EDIT | {"replace_all": True}, {"patch": "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-a\n+b"}, (2, 2)),
        (ONE_EDIT | {"replace_all": True}, {}, None),
        (ONE_EDIT | {"new_string": '"replace_all": true'}, {}, (1, 1)),
        (WRITE, {"tool": "write", "patch": "@@ -1,4 +1,3 @@\n a\n b\n-x\n-y\n+c"}, (1, 2)),
        (WRITE, {"tool": "write", "output": "File created successfully at: a"}, (3, 0)),
        (WRITE, {"tool": "write", "extra": '{"metadata": {"exists": false}}'}, (3, 0)),
        (WRITE, {"tool": "write", "extra": '{"metadata": {"exists": true}}'}, (3, None)),
    ],
)
def test_lines_are_counted_only_as_far_as_the_trace_shows_them(args, facts, counts):
    call = {"tool": "edit", "status": "ok", "args": json.dumps(args), "patch": None, "extra": None, "output": ""}
    call |= facts
    assert line_counts(call, split_edit(args, call["patch"])[0]) == counts
