"""Where a live-looking value is a leak, and what the rule makes of marks whose values it never saw."""

import string
from random import Random

from tests.support.examples import bash, call, read, says, user, written

FIRST, SECOND = ("".join(Random(seed).choices(string.ascii_letters + string.digits, k=32)) for seed in (1, 2))
LINE, OTHER_LINE = f"SHOP_API_KEY={FIRST}", f"DB_PASSWORD={SECOND}"


def patch(*sections):
    text = "".join(f"*** Add File: {path}\n+{line}\n" for path, line in sections)
    return call("apply_patch", {"patchText": f"*** Begin Patch\n{text}*** End Patch"})


SESSIONS = {
    "read": ([("error", 0)], read(".env", output=f"{LINE}\n{OTHER_LINE}"), says(f"It has {LINE}")),
    "pasted": ([("error", 0)], user(f"Use {LINE}")),
    "beside-a-sample": ([("error", 0)], bash("cat .env.example .env", output=LINE)),
    "copied-into-a-test": ([("error", 0)], read(".env", output=LINE), patch(("tests/a.py", LINE))),
    "after-a-fixture": ([("error", 1)], read("tests/a.py", output=LINE), bash("env", output=OTHER_LINE)),
    "sent-with-a-fixture": ([("error", 0)], bash(f"cat tests/a.json | {LINE} ./send")),
    "found-in-source": ([("error", 0)], bash("rg -n KEY", output=f"tests/a.py:1:{LINE}\nsrc/a.py:2:{OTHER_LINE}")),
    "patched-into-source": ([("error", 0)], patch(("a_test.go", "x"), ("a.go", LINE))),
    "fixture-quoted": ([], read("pkg/auth_test.go", output=LINE), says(f"The test has {LINE}")),
    "fixture-by-shell": ([], bash("sed -n 1,9p src/a.ts; sed -n 1,9p src/a.spec.ts", output=LINE)),
    "fixture-written-by-shell": ([], bash(f"cat > src/__tests__/a.js <<EOF\n{LINE}\nEOF")),
    "fixture-patched": ([], patch(("a.go", "x"), ("a_test.go", LINE))),
    "fixture-found": ([], bash("rg -n KEY", output=f"src/a.py:2:KEY\ntest_a.py:1:{LINE}")),
    "fixture-searched": ([], call("grep", {"pattern": "KEY", "path": "tests"}, output=f"1:{LINE}")),
    "web-page": ([], call("webfetch", {"url": "https://shop.io/guide"}, output=LINE)),
    "mark-of-a-key": ([("error", 0)], bash("env", output="A=[REDACTED:token]")),
    "mark-of-a-guess": ([("warning", 0)], read(".env", output="DB_PASSWORD=[REDACTED:secret]")),
    "mark-of-a-header": ([], bash("./show", output="Authorization: Bearer [REDACTED:authorization]")),
}


def test_a_secret_is_judged_by_where_it_first_appears(trace):
    trace.add(*(written(name, *steps) for name, (_, *steps) in SESSIONS.items()))
    results = trace.results("--rule", "leaked-secret")
    found = {name: [(v["severity"], v["seq"]) for v in result["violations"]] for name, result in results.items()}
    assert found == {name: expected for name, (expected, *_) in SESSIONS.items()}
    assert [name for name, result in results.items() if result["unknown"]] == ["mark-of-a-header"]
    assert results["read"]["violations"][0]["message"] == (
        "the output of read .env at #0 held [REDACTED:secret], and so did 1 later; if it is real, replace it"
    )
