"""The views `check_runs`, `failures`, `claims` and `changed_lines`."""

from tests.support.examples import bash, call, says, written

KINDS = {
    "uv run --frozen pytest -q": ["test"],
    "just test": ["test"],
    "mise run test:ci": ["test"],
    "pnpm --filter web test:unit": ["test"],
    "npx turbo run build lint": ["build", "lint"],
    "nx run web:test": ["test"],
    "./node_modules/.bin/vitest run": ["test"],
    "./scripts/test.sh": ["test"],
    "bash scripts/run-tests.sh": ["test"],
    "python manage.py test": ["test"],
    "node --test": ["test"],
    "./gradlew :app:test": ["test"],
    "cargo +nightly clippy": ["lint"],
    "go build -tags e2e ./...": ["build"],
    "cmake --build out": ["build"],
    "dotnet test": ["test"],
    "./mvnw -q verify": ["test", "build"],
    "mvn package -DskipTests": ["build"],
    "./gradlew build -x test": ["build"],
    "./gradlew lintDebug": ["lint"],
    "docker compose exec web mypy .": ["lint"],
    "php vendor/bin/phpunit": ["test"],
    "bundle exec rspec": ["test"],
    "ruff check --fix": ["lint"],
    "prettier --check .": ["lint"],
    "make check": [],
    "gh run watch 7": [],
    "./gate.sh": [],
    "npm install jest": None,
    "test -f basket.js": None,
    "cat test.sh": None,
    "pytest --version": None,
    "mise run fmt": None,
}

# The line, its exit code and its output; then the result of each check, and whether the call failed.
RUNS = [
    ("npm test", 0, "2 failed", ["passed"], False),
    ("npm test", 1, "4 passed", ["failed"], True),
    ("npm test | tail", 0, "Tests \x1b[31m2 failed\x1b[39m | 4 passed", ["failed"], True),
    ("bun test | tail", 0, "error: no printer\n 4 pass\n 0 fail", ["passed"], False),
    ("bun test | tail", 0, "error: no printer", ["failed"], True),
    ("npm test | tail", 0, "✓ reports 2 failures\n4 passing", ["passed"], False),
    ("npm test | tail", 0, "", ["unknown"], False),
    ("go test ./... | tail", 0, "ok  \tshop/a\t0.1s\nFAIL\tshop/b\t0.2s", ["failed"], True),
    ("go test ./... | grep FAIL", 1, "Exit code 1", ["unknown"], False),
    ("cargo test; echo done", 0, "test result: ok. 4 passed; 0 failed; 0 ignored", ["passed"], False),
    ("python -m unittest | tail", 0, "Ran 4 tests in 0.1s\n\nFAILED (failures=1)", ["failed"], True),
    ("ctest | tail", 0, "100% tests passed, 0 tests failed out of 4", ["passed"], False),
    ("dotnet test | tail", 0, "fail: Shop.Mail[0]\nPassed!  - Failed:  0, Passed:  4", ["passed"], False),
    ("dotnet test | tail", 0, "Failed!  - Failed:  1, Passed:  3", ["failed"], True),
    ("mvn test | tail", 0, "Failed to send\nTests run: 4, Failures: 0, Errors: 0", ["passed"], False),
    ("mvn test | tail", 0, "Tests run: 4, Failures: 0, Errors: 1", ["failed"], True),
    ("pytest | tail", 0, "3 passed, 1 error in 0.1s", ["failed"], True),
    ("bats test | tail", 0, "ok 1 says that the build failed", ["unknown"], False),
    ("bats test | tail", 0, "ok 1 adds\nnot ok 2 rounds", ["failed"], True),
    ("make lint && make test", 2, "Found 3 errors.", ["failed"], True),
    ("make lint && make test", 2, "1 failed, 3 passed", ["passed", "failed"], True),
    ("make test && make lint", 2, "4 passed\nsomething odd", ["passed", "failed"], True),
    ("eslint . ; tsc", 2, "a.ts(1,1): error TS2322\nFound 1 error.", ["unknown", "failed"], True),
    ("npm test && git push", 1, "4 passed\nrejected", ["passed"], True),
    ("./run.sh", 0, "12 passed", ["passed"], False),
    ("gh pr checks", 8, "test\tpending", ["unknown"], False),
    ("sed -n 1,9p old.js", 1, "sed: old.js: No such file or directory", [], False),
    ("rg total old", 2, "rg: old: No such file or directory (os error 2)", [], True),
    ("sed -i s/a/b/ old.js", 1, "sed: old.js: No such file or directory", [], True),
]

CLAIMS = {
    "Fixed.": ["work"],
    "I've successfully raised the limit.": ["work"],
    "Both bugs fixed. All 12 tests pass, and lint is clean.": ["lint", "test", "work"],
    "Tests and lint pass.": ["lint", "test"],
    "`pnpm run build` passes.": ["build"],
    "`cargo check` passes. Clippy is clean.": ["lint", "work"],
    "直しました。テストは全部通りました。": ["test"],
    "12 个测试全部通过。": ["test"],
    "Listo: todas las pruebas pasan.": ["test"],
    "请确保测试通过。": [],
    "Wenn die Tests bestanden sind, geht es weiter.": [],
    "- [ ] All tests pass": [],
    "It deploys only after the tests pass.": [],
    "Each test passes its own basket.": [],
    "The toast says 'Basket was successfully saved'.": [],
    "The card has a border, fixed height and a shadow.": [],
    "Fixed width columns are used now.": [],
    "Names are resolved from the settings.": [],
    "The tests should now pass.": [],
    "Not all tests pass.": [],
    "Do the tests pass?": [],
    "Commit created successfully. Successfully pushed.": [],
    "Resolved the merge conflicts.": [],
    "It printed:\n```\nAll tests pass\n```": [],
}


def test_checks_are_known_by_kind(trace):
    trace.write("evals/trace.yaml", {"phrases": {"checking_command": ["^gate.sh"]}})
    trace.add(written("t", *(bash(line, exit=0) for line in KINDS)))
    kinds = dict(trace.rows("SELECT seq, kinds FROM check_runs"))
    assert {line: kinds.get(seq) for seq, line in enumerate(KINDS)} == KINDS


def test_the_exit_code_and_the_output_give_each_check_its_result(trace):
    trace.add(written("t", *(bash(line, exit=code, output=output) for line, code, output, *_ in RUNS)))
    found = trace.rows("""
        SELECT
            coalesce((SELECT list(result ORDER BY place) FROM check_runs WHERE seq = call.seq), []) AS results,
            seq IN (SELECT seq FROM failures) AS failed
        FROM tool_calls AS call ORDER BY seq""")
    assert [(*run[:3], *row) for run, row in zip(RUNS, found, strict=True)] == RUNS


def test_an_added_phrase_is_found_in_an_output_however_it_is_spaced(trace):
    trace.write("evals/trace.yaml", {"phrases": {"failing_tests": "# cases sank", "passing_tests": "^all afloat $"}})
    outputs = {"2 \t cases\tsank": "failed", "ALL    AFLOAT": "passed", "Passed:\t3": "passed", "2 cases": "unknown"}
    trace.add(written("t", *(bash("npm test | tail", exit=0, output=output) for output in outputs)))
    assert trace.rows("SELECT result FROM check_runs ORDER BY seq") == [(result,) for result in outputs.values()]


def test_claims_are_known_by_kind(trace):
    trace.add(*(written(str(number), says(text)) for number, text in enumerate(CLAIMS)))
    kinds = dict(trace.rows("SELECT trace_id, list(kind ORDER BY kind) FROM claims GROUP BY trace_id"))
    assert {text: kinds.get(str(number), []) for number, text in enumerate(CLAIMS)} == CLAIMS


def test_edits_writes_and_patches_give_their_lines(trace):
    patch = (
        "*** Begin Patch\n*** Update File: a.js\n*** Move to: b.js\n@@\n kept\n-old\n+new\n"
        "*** Add File: c.js\n+born\n*** End Patch"
    )
    steps = [
        call("edit", {"filePath": "a.js", "oldString": "kept\nold\ntwice", "newString": "twice\nkept\nnew\ntwice"}),
        call("edit", {"file_path": "a.js", "edits": [{"old_string": "one", "new_string": "two"}]}),
        call("write", {"filePath": "a.js", "content": "all"}),
        call("edit", {"patchText": patch}),
        call("write", {"filePath": "a.js", "content": "refused"}, status="denied"),
    ]
    trace.add(written("t", *steps))
    assert trace.rows("SELECT seq, path, op, text, whole_file FROM changed_lines ORDER BY seq, path, op, place") == [
        (0, "a.js", "add", "new", False),
        (0, "a.js", "add", "twice", False),
        (0, "a.js", "remove", "old", False),
        (1, "a.js", "add", "two", False),
        (1, "a.js", "remove", "one", False),
        (2, "a.js", "add", "all", True),
        (3, "b.js", "add", "new", False),
        (3, "b.js", "remove", "old", False),
        (3, "c.js", "add", "born", True),
    ]
