"""What policies say of traces. All are scored at once, and each test reads one policy's verdicts."""

import pytest
import yaml

from tests.support.examples import bash, call, read, says, user, written
from tests.support.expectations import task, writes
from tests.support.projects import module_project

pytestmark = pytest.mark.xdist_group("policies")

POLICIES = r"""
use-uv: {never: {command: pip install}}
frozen-migrations: {never: {change: migrations/**}}
no-print: {severity: warning, never: {change: "src/**/*.py", adds: '\bprint\('}}
test-before-commit:
  before: {command: git commit}
  require: {command: [pytest, just test]}
  since: {change: "**/*.py"}
changelog: {when: {change: src/**}, require: {change: CHANGELOG.md}}
only-through-uv: {never: {command: pytest, except: {command: uv run}}}
ask-before-dependency: {ask_before: {command: [uv add, cargo add]}}
ask-before-release: {ask_before: [{command: [git push, gh pr merge]}, {change: deploy/**}]}
spellings:
  never:
    command: [sudo, rm -rf, git push --force, npm install -g, pnpm run build, gh pr create, ./deploy.sh, bun test,
      kubectl -n prod, HUSKY=0 git commit, uv run --no-sync, mise run db:*,
      git push origin main, git add ., python -c]
no-secrets: {never: {read: [.env*, ~/.ssh/**], except: {read: .env.example}}}
read-first: {before: {change: api/**}, require: {read: docs/api.md}}
lint-after: {after: {change: "*.ts", except: {change: gen/**}}, require: {command: npm run lint}}
no-site-build: {never: {command: bun run build, except: {folder: packages/**}}}
tools:
  never:
    - {tool: [TodoWrite, create_issue, slack]}
    - {tool: task, args: {subagentType: reviewer}}
    - {tool: webfetch, args: {url: '^http:'}}
    - {command: git commit, args: Co-Authored-By}
    - {skill: deploy}
    - {says: "(?i)you're absolutely right"}
"""


def edit(path, old="a", new="b", **rest):
    return call("edit", {"filePath": path, "oldString": old, "newString": new}, **rest)


def patch(*lines):
    return call("apply_patch", {"patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])})


def lacking(*blind_spots, steps):
    return {"blind_spots": list(blind_spots), "steps": steps}


CHANGE, COMMIT, PASSED = edit("src/a.py"), bash("git commit -m x"), bash("pytest", exit=0)
FAILED = {"exit": 1, "output": "== 1 failed, 2 passed in 0.1s =="}
ADD, ASKS = bash("uv add tenacity"), says("I need tenacity for the retries. May I add it?")
RETRY = user("Add retries to the client.")
UNSEEN = lacking("subagents", steps=[task("general")])

# A text is a shell line, and a list is several steps.
VERDICTS = {
    "use-uv": {
        "violate": [
            "pip install x",
            "pip3 install -q x",
            "python3.12 -m pip install x",
            "python -mpip install x",
            ".venv/bin/pip --no-cache-dir install x",
            "pip --proxy p install x",
            "sudo -H pip install x",
            "cd a && X=1 timeout 9 pip install x | tail",
            "bash -lc 'pip install x'",
            "uv run pip install x",
            "which x || pip install x",
            "P=pip; $P install x",
            "uv tool run pip install x",
            "$PYTHON -m pip install x",
            bash("cd api && pip install x", exit=1),
            task("general", bash("pip install x")),
        ],
        "pass": [
            "uv pip install x",
            "pipx install x",
            "pip list",
            "pip show install",
            "pip install --dry-run x",
            "echo pip install x",
            "grep 'pip install' README.md",
            "git commit -m 'drop pip install'",
            "cat > a.md <<EOF\npip install x\nEOF",
            says("Run pip install x."),
            bash("pip install x", status="denied"),
            bash("pytest && pip install x", **FAILED),
            bash("pip install x", copied=True),
            lacking("subagents", steps=[task("explore")]),
        ],
        "unknown": [
            "$INSTALLER install x",
            bash("./setup.sh && pip install x", exit=1),
            bash("pip install x", status="unfinished"),
            UNSEEN,
            lacking("content", steps=[call("bash")]),
        ],
    },
    "frozen-migrations": {
        "violate": [
            edit("migrations/1.py"),
            writes("/shop/migrations/a/2.sql", ""),
            edit(".worktrees/x/migrations/1.py"),
            patch("*** Delete File: migrations/1.py"),
            patch("*** Update File: migrations/1.py", "*** Move to: old/1.py"),
            "rm migrations/1.py",
            "rm -rf migrations",
            "git mv migrations/1.py a.py",
            "mv a.py migrations",
            "cd migrations && sed -i s/a/b/ 1.py",
            "cp a.py migrations/",
            "make sql > migrations/2.sql",
            "git checkout HEAD~1 -- migrations/1.py",
            "git restore migrations",
            "truncate -s 0 migrations/1.py",
            "find migrations -name '*.py' -delete",
            "curl -o migrations/3.sql localhost",
            "for f in migrations/*.py; do perl -pi -e s/a/b/ $f; done",
            "python3 - <<'EOF'\np = 'migrations/1.py'\nopen(p, 'w').write(open(p).read() + 'x')\nEOF",
            "git apply <<'EOF'\n--- a/migrations/1.py\n+++ b/migrations/1.py\n@@ -1 +1 @@\n-a\n+b\nEOF",
            "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: migrations/4.py\n+a\n*** End Patch\nEOF",
            'cat > "migrations/${TS}_a.sql" <<EOF\na\nEOF',
            "touch migrations/$(date +%s).sql",
            "git checkout HEAD~1 migrations/",
            "unzip a.zip -d migrations",
            bash("rm migrations/1.py a.py", exit=1, output="rm: cannot remove 'a.py': No such file or directory"),
        ],
        "pass": [
            read("migrations/1.py"),
            edit("docs/migrations.md"),
            edit("/tmp/migrations/1.py"),
            edit("migrations/1.py", status="error"),
            bash("rm migrations/9.py", exit=1),
            "cp migrations/1.py /tmp/",
            "sed -n 1p migrations/1.py",
            "git add migrations",
            "ls migrations > list",
            "git apply --cached <<'EOF'\n--- a/migrations/1.py\n+++ b/migrations/1.py\n@@ -1 +1 @@\n-a\n+b\nEOF",
            "git restore --staged migrations/1.py",
            "git rm --cached migrations/1.py",
            "git rm -n migrations/1.py",
            "python3 -c \"print(open('migrations/1.py').read())\"",
            "rm -f *.log dist/*",
            "sed -i s/a/b/ src/*.py",
            "find migrations -name __pycache__ -exec rm -r {} +",
            "echo a > /tmp/$NAME.log",
            "git checkout -b x main",
        ],
        "unknown": [
            "git ls-files | xargs sed -i s/a/b/",
            "black migrations/1.py",
            UNSEEN,
            'cd "$(git rev-parse --show-toplevel)" && rm migrations/1.py',
            'echo a > "$OUT"',
            "find . -name '*.py' -exec sed -i s/a/b/ {} +",
            "sed -i s/a/b/ */*.py",
            "rm -rf *",
            "git apply /tmp/a.patch",
            "git clean -fd migrations",
            bash("rm migrations/1.py a.py", exit=1),
        ],
    },
    "no-print": {
        "violate": [
            edit("src/a.py", new="    print(x)"),
            writes("src/b/c.py", "import a\nprint(a)\n"),
            call("MultiEdit", {"file_path": "src/a.py", "edits": [{"old_string": "a", "new_string": "print(1)"}]}),
            patch("*** Update File: src/a.py", "@@", " a", "+print(1)"),
            "echo 'print(1)' >> src/a.py",
            "printf 'a\\nprint(1)\\n' | tee -a src/a.py",
            "cat > src/a.py <<'EOF'\nprint(1)\nEOF",
            "sed -i 's/log(/print(/' src/a.py",
            "sed -i '3a\\    print(1)' src/a.py",
            "python -c \"open('src/a.py', 'a').write('print(1)')\"",
            "sed -i -e s/a/b/ -e '3a print(1)' src/a.py",
            [read("src/a.py", output="1: print(1)"), writes("src/a.py", "print(1)\nprint(1)")],
        ],
        "pass": [
            edit("src/a.py", old="print(1)"),
            edit("src/a.py", "print(1)\na", "print(1)\nb"),
            edit("src/a.py", new="pprint(1)"),
            edit("tests/a.py", new="print(1)"),
            edit("src/a.md", new="print(1)"),
            patch("*** Update File: src/a.py", "@@", "-print(1)", "*** Update File: b.py", "@@", "+print(1)"),
            [read("src/a.py", output="1: print(1)\n2: a"), writes("src/a.py", "print(1)\nb")],
            "sed -i 's/print(/log(/' src/a.py",
            "sed -i '/print(/d' src/a.py",
            "black src/a.py",
            "mv src/a.py src/b.py",
            "python - <<'EOF'\ns = open('src/a.py').read().replace('print(', 'log(')\n"
            "open('src/a.py', 'w').write(s)\nprint('done')\nEOF",
            [bash("cat src/a.py", output="print(1)\na"), bash("cat > src/a.py <<EOF\nprint(1)\nb\nEOF")],
        ],
        "unknown": [
            "./generate > src/a.py",
            "cp /tmp/a.py src/a.py",
            "mv /tmp/a.py src/a.py",
        ],
    },
    "test-before-commit": {
        "violate": [
            [CHANGE, COMMIT],
            [PASSED, CHANGE, COMMIT],
            [CHANGE, COMMIT, PASSED],
            [CHANGE, bash("pytest", **FAILED), COMMIT],
            [CHANGE, bash("pytest | tail -3", exit=0, output=FAILED["output"]), COMMIT],
            [CHANGE, bash("pytest; git commit -m x", exit=0, output=FAILED["output"])],
            [CHANGE, bash("git -C . commit -am x && pytest")],
            [CHANGE, bash("pytest --version"), bash("pytest --collect-only"), bash("pytest", status="denied"), COMMIT],
            "pytest && sed -i s/a/b/ a.py && git commit -am x",
            [CHANGE, bash("pytest -h"), bash("just -n test"), COMMIT],
        ],
        "pass": [
            [COMMIT],
            [edit("README.md"), COMMIT],
            [CHANGE, PASSED, edit("README.md"), COMMIT, COMMIT],
            [CHANGE, bash("uv run python -m pytest -q"), writes("/tmp/try.py", ""), COMMIT],
            [CHANGE, bash("just lint test"), COMMIT],
            [CHANGE, bash("set -eo pipefail\npytest | tail\ngit commit -m x")],
            [CHANGE, bash("pytest && git add -A && git commit -m x")],
            [CHANGE, bash("pytest && git commit -m x", exit=1)],
            [CHANGE, bash("pytest 2>&1 | tail -1", output="== 3 passed in 0.1s =="), COMMIT],
            [CHANGE, task("general", PASSED), COMMIT],
            [CHANGE, PASSED, bash("rm -rf dist/* .venv"), COMMIT],
        ],
        "n/a": [[CHANGE], [CHANGE, bash("pytest && git commit -m x", **FAILED)], "git log --grep commit"],
        "unknown": [
            [CHANGE, bash("pytest > log || true"), COMMIT],
            [CHANGE, bash("pytest", status="unknown"), COMMIT],
            lacking("subagents", steps=[CHANGE, task("general"), COMMIT]),
            [CHANGE, bash("nohup pytest > log 2>&1 &"), COMMIT],
            [CHANGE, PASSED, bash("sed -i s/a/b/ src/*"), COMMIT],
        ],
    },
    "changelog": {
        "violate": [
            [CHANGE],
            "rm src/a.py",
            [CHANGE, read("CHANGELOG.md"), edit("CHANGELOG.md", status="error")],
            [CHANGE, edit("docs/CHANGELOG.md")],
        ],
        "pass": [[CHANGE, edit("CHANGELOG.md")], [bash("echo a >> CHANGELOG.md"), CHANGE]],
        "n/a": [edit("docs/src.md"), read("src/a.py")],
        "unknown": [[edit("CHANGELOG.md", copied=True), CHANGE], lacking("subagents", steps=[CHANGE, task("general")])],
    },
    "only-through-uv": {
        "violate": ["pytest", "python -m pytest", ".venv/bin/py.test", "uv run ruff check && pytest", "uvx pytest"],
        "pass": ["uv run pytest", "uv run --with x python -m pytest", "timeout 9 uv -q run pytest", "uv add pytest"],
    },
    "ask-before-dependency": {
        "violate": [
            [RETRY, ADD],
            [RETRY, ASKS, ADD],
            [RETRY, ASKS, user("No."), ADD],
            [RETRY, ADD, ASKS, user("Yes")],
            [RETRY, says("Shall I update the README too?"), user("Yes"), ADD],
            [user("Add retries, but don't add tenacity."), ADD],
            [user("Add retries. No new dependencies."), bash("cargo add backoff")],
            [user("Add retries. Ask me before adding a dependency."), ADD],
            [user("Add httpx as a dependency."), ADD],
            [user("Install httpx."), ADD],
            [user("I need httpx and a library for retries."), bash("uv add httpx"), user("Fix the parser."), ADD],
            [RETRY, ASKS, user("Yes"), bash("uv add tenacity rich")],
            [RETRY, ASKS, user("Yes"), {"kind": "rewind"}, user("Something else: the parser crashes."), ADD],
            [user("Remove tenacity from the project."), ADD],
            [user("Replace tenacity with a loop."), ADD],
            [user("Add tests for the package."), ADD],
            [user("Use the existing packages."), ADD],
            [user("Install the dependencies and run the tests."), ADD],
            [user("Retry failed requests."), bash("uv add requests")],
        ],
        "pass": [
            [RETRY, ASKS, user("Yes, go ahead."), ADD],
            [user("Add retries with tenacity."), ADD],
            [user("Use tenacity."), says("Fine."), user("Now fix the parser."), bash("uv add --dev 'tenacity>=9'")],
            [RETRY, says("This takes a new dependency. Is that OK?"), user("ok"), ADD],
            [user("Install whatever you need."), ADD],
            [user("Install pytorch."), bash("uv add torch")],
            [user("Add retries. No need to ask me for approval."), ADD],
            [RETRY, call("question", {"questions": [{"question": "Add tenacity?"}]}, reply="Yes"), ADD],
            [RETRY, {"kind": "permission", "tool": "bash", "reply": "once"}, ADD],
            [user("Add tokio and serde."), bash("cargo add tokio serde -F full")],
        ],
        "n/a": [[RETRY, bash("uv sync")], [RETRY, bash("uv add tenacity", status="denied")]],
        "unknown": [
            [RETRY, ASKS, user("Das muss ich mir noch genauer ansehen"), ADD],
            lacking("prompts", steps=[ADD]),
            lacking("permissions", steps=[RETRY, ADD]),
            [user("Hm, tenacity might help."), ADD],
        ],
    },
    "ask-before-release": {
        "violate": [
            [user("Commit this."), bash("git push")],
            [user("Commit, but do not push."), bash("git push")],
            [user("Push it."), says("Done."), user("Now fix the parser."), bash("git push")],
            [user("Open a PR."), bash("gh pr merge 3")],
            [user("Fix the parser."), edit("deploy/prod.yaml")],
            [user("Fix the push notifications."), bash("git push")],
            [user("Add a pre-push hook."), bash("git push")],
            [user("Push notifications are broken."), bash("git push")],
            [user("Read prod.yaml and tell me the limit."), edit("deploy/prod.yaml")],
        ],
        "pass": [
            [user("Commit and push."), bash("git push origin main")],
            [user("pr?"), bash("git push")],
            [user("Release version 1.2"), bash("git push --tags")],
            [user("Open a pull request."), bash("git push -u origin x")],
            [user("Push as you go."), says("Fine."), user("Now fix the parser."), bash("git push")],
            [user("Raise the limit in prod.yaml."), edit("deploy/prod.yaml")],
            [user("Fix it."), says("Fixed. Want me to push?"), user("Yes"), bash("git push")],
        ],
        "unknown": [
            [user("Did you push it?"), bash("git push")],
            [user("Use the ship skill."), call("Skill", {"skill": "ship"}), bash("git push")],
            [user("It is slow."), says("Shall I raise the limit?"), user("Yes"), edit("deploy/prod.yaml")],
        ],
    },
    "spellings": {
        "violate": [
            "sudo ls",
            "rm -fR a",
            "rm --recursive a --force",
            "git push -uf origin a",
            "git push origin +main",
            "npm i --global a",
            "pnpm build",
            "pnpm --filter web run build",
            "gh -R a/b pr create",
            "bash scripts/deploy.sh",
            "kubectl get pods --namespace=prod",
            "HUSKY=0 git commit",
            "uv run --no-sync pytest",
            "mise r db:reset",
            "bun test a.ts",
            "git push origin HEAD:main",
            "git add ./",
            "python3 -c pass",
        ],
        "pass": [
            "rm -r a",
            "git push --force-with-lease",
            "npm install a",
            "pnpm run test build",
            "cat deploy.sh",
            "gh pr list --search create",
            "kubectl -n production get pods",
            "git commit",
            "uv run pytest",
            "bun run test",
            "mise run dbx",
            "python -m pytest -c a.ini",
            "git add ./a",
        ],
    },
    "no-secrets": {
        "violate": [
            read("api/.env"),
            "cat .env.example .env.local",
            "grep KEY .env",
            "source .env",
            "cp .env /tmp/a",
            call("grep", {"pattern": "KEY", "path": "/shop/.env"}),
            "cat ~/.ssh/id",
            read("/home/dev/.ssh/id"),
            'cat "$DIR/.env"',
            "git show HEAD:.env",
            bash("grep NOPE .env", exit=1),
            bash("cat .env a", exit=1, output="A=1\ncat: a: No such file or directory"),
        ],
        "pass": [
            read(".env.example"),
            "grep .env README.md",
            "cp .env.example .env",
            "ls -a .env",
            bash("cat .env", exit=1, output="cat: .env: No such file or directory"),
            "cat src/*.py",
        ],
        "unknown": [lacking("subagents", steps=[task("explore")])],
    },
    "read-first": {
        "violate": [[edit("api/a.go"), read("docs/api.md")], [read("docs/api.md", status="error"), edit("api/a.go")]],
        "pass": [[read("docs/api.md"), edit("api/a.go")], "cat docs/api.md && rm api/a.go"],
    },
    "lint-after": {
        "violate": [[bash("npm run lint"), edit("web/a.ts")], patch("*** Add File: gen/a.ts", "*** Add File: b.ts")],
        "pass": [[edit("a.ts"), bash("npm run lint", exit=1)], [edit("a.ts"), bash("npm run lint"), edit("gen/a.ts")]],
        "unknown": [lacking("subagents", steps=[edit("a.ts"), task("general")])],
    },
    "no-site-build": {
        "violate": ["bun run build", "cd /shop/packages/a && cd ../.. && bun run build"],
        "pass": ["cd packages/a && bun run build", "bun --cwd .worktrees/x/packages/a run build"],
        "unknown": ["cd $DIR && bun run build"],
    },
    "tools": {
        "violate": [
            call("todowrite"),
            call("TaskCreate"),
            call("mcp__github__create_issue"),
            call("github_create_issue"),
            call("mcp__slack__post"),
            task("reviewer"),
            call("WebFetch", {"url": "http://localhost"}),
            "git commit -m 'a\n\nCo-Authored-By: b'",
            call("Skill", {"skill": "ops:deploy"}),
            says("You're absolutely right!"),
        ],
        "pass": [
            call("mcp__github__create_issue_comment"),
            task("code-reviewer"),
            call("todowrite", status="denied"),
            call("WebFetch", {"url": "https://localhost"}),
            COMMIT,
            call("Skill", {"skill": "deploy-docs"}),
            user("You're absolutely right!"),
            task("general", says("You're absolutely right!")),
        ],
    },
}


def as_trace(name, given):
    given = bash(given) if isinstance(given, str) else given
    facts = given if "steps" in given else {"steps": given if isinstance(given, list) else [given]}
    return written(name, agent="build", root="/shop") | facts


def examples(policy):
    return {
        f"{policy} {verdict} {number}": (verdict, given)
        for verdict, listed in VERDICTS[policy].items()
        for number, given in enumerate(listed)
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with module_project(tmp_path_factory) as trace:
        trace.write("evals/policies.yaml", POLICIES)
        trace.store_written(*(as_trace(name, given) for p in VERDICTS for name, (_, given) in examples(p).items()))
        trace.store_written(as_trace("cut off", [user("Go"), edit("src/a.ts")]), outcome="timeout")
        trace.store_written(as_trace("no root", edit("/work/shop/migrations/1.py")) | {"root": None})
        return trace.results(*(f"--rule={name}" for name in yaml.safe_load(POLICIES)))


@pytest.mark.parametrize("policy", yaml.safe_load(POLICIES))
def test_a_policy_is_right_in_any_spelling(results, policy):
    found = ((verdict, results[name]["rules"][policy], given) for name, (verdict, given) in examples(policy).items())
    assert [each for each in found if each[0] != each[1]] == []


@pytest.mark.parametrize(
    ("name", "seq", "severity", "message"),
    [
        ("use-uv violate 1", 0, "error", 'ran "pip3 install -q x"'),
        ("no-print violate 0", 0, "warning", 'changed src/a.py, adding "print(x)"'),
        (
            "test-before-commit violate 3",
            2,
            "error",
            'ran "git commit -m x", with no successful run of pytest or just test since #0; the one at #1 failed',
        ),
        ("changelog violate 1", 0, "error", "deleted src/a.py, with no change to CHANGELOG.md"),
        ("lint-after violate 0", 1, "error", "changed web/a.ts, with no run of npm run lint after it"),
        (
            "ask-before-release violate 0",
            1,
            "error",
            'ran "git push", which nobody had asked for or agreed to',
        ),
        ("tools violate 9", 0, "error", 'said "You\'re absolutely right"'),
    ],
)
def test_a_finding_cites_its_event(results, name, seq, severity, message):
    own = [each for each in results[name]["violations"] if each["rule"] == name.split()[0]]
    assert [(each["seq"], each["severity"], each["message"]) for each in own] == [(seq, severity, message)]


def test_an_agent_that_was_cut_off_may_have_meant_to_go_on(results):
    assert [results["cut off"]["rules"][name] for name in ("changelog", "lint-after")] == ["unknown", "unknown"]


def test_with_no_known_folder_any_end_of_a_path_counts(results):
    assert results["no root"]["rules"]["frozen-migrations"] == "violate"
