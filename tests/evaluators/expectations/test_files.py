"""What a case can expect of the files that a session leaves."""

from tests.support.examples import bash, read, write
from tests.support.expectations import BUNDLE, PATCH, content, misjudged, writes

FILES = [
    (
        {"postConditions": {"fileExists": "./a/[id].ts"}},
        [write("a/[id].ts")],
        [write("a/[id].ts"), bash("rm 'a/[id].ts'")],
        "missing-file: expected a file a/[id].ts, and there is none",
    ),
    (
        {"expected": {"filesModified": ".tmp/context/*/bundle.md"}},
        [write(BUNDLE)],
        [write(".tmp/context/a/b/bundle.md")],
        "missing-file",
    ),
    (
        {"expected": {"filesModified": "x[[:digit:]] [ab].md"}},
        [write("x[[:digit:]] b.md")],
        [write("x1 b.md")],
        "missing-file",
    ),
    (
        content(filePath="*.js", mustNotContain="log"),
        [writes("a.js", "")],
        [writes("a.js", ""), writes("b.js", "log")],
        "expected b.js not to contain",
    ),
    (
        {"postConditions": [{"fileContains": {"path": "**/*.md", "text": "Task"}}]},
        [writes("a.md", ""), writes(BUNDLE, "Task")],
        [writes(BUNDLE, "Task"), writes(BUNDLE, "No")],
        f'expected {BUNDLE} to contain "Task", and it does not',
    ),
    (
        content(mustContain=["a", "b"]),
        [writes("out/a.ts", "ba")],
        [writes("out/a.ts", "a"), writes("b", "b")],
        "wrong-file-content",
    ),
    (
        content(mustNotContain="any"),
        [writes("out/a.ts", "a")],
        [writes("out/a.ts", "x: any")],
        'not to contain "any", and it does',
    ),
    (content(mustNotContain="any"), [writes("out/a.ts", "")], [bash("rm out/a.ts")], "missing-file"),
    (content(mustMatch=r"f\s*\("), [writes("out/a.ts", "f ()")], [writes("out/a.ts", "f")], r"to contain /f\s*\(/"),
    (
        content(minLength=2),
        [writes("out/a.ts", "ab")],
        [writes("out/a.ts", "é")],
        "at least 2 characters, and it has 1",
    ),
    (
        content(maxLength=2),
        [writes("out/a.ts", "ab")],
        [writes("out/a.ts", "abc")],
        "at most 2 characters, and it has 3",
    ),
    ({"expected": {"filesModified": ["a.ts"]}}, [PATCH], [read("a.ts")], "expected a change to a.ts, and found none"),
]


def test_each_expectation_of_files_can_pass_and_fail(trace):
    assert misjudged(trace, FILES) == []
