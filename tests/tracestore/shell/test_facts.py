"""What a shell line runs, and where."""

import pytest

from tracestore.shell.facts import facts_of
from tracestore.shell.paths import project_path


def last_run(line):
    return facts_of(line, ".", "/srv/shop", "/srv/shop").invocations[-1]


@pytest.mark.parametrize(
    ("line", "wrappers", "program"),
    [
        ("uv run --frozen --extra dev python3.12 -X dev -m pytest -q", "uv run, python -m", "pytest"),
        ("uv --directory api run pytest", "uv run", "pytest"),
        ("sudo -u root env -i A=1 timeout -k 5 60 /bin/rm a", "sudo, env, timeout", "rm"),
        ("""nohup bash -euo pipefail -c "sh -c 'command rm a'" """, "nohup, bash, sh, command", "rm"),
        ("pnpm --filter web exec vitest run", "pnpm exec", "vitest"),
        ("mise exec node@22 -- npx --yes -p typescript tsc", "mise exec, npx", "tsc"),
        ("ls | xargs -I {} -n1 rm {}", "xargs", "rm"),
        ("E:/envs/ml/python.exe -m unittest", "python -m", "unittest"),
        (r".\.venv\Scripts\python.exe -m pytest", "python -m", "pytest"),
        ("cmd /c gradlew.bat test", "cmd", "gradlew"),
        ("xcrun -sdk iphoneos swift build", "xcrun", "swift"),
        ("python tool.py -m fast", "", "python"),
        ("command -v rm", "", "command"),
        ("pdm run test", "", "pdm"),
        ("env", "", "env"),
    ],
)
def test_wrappers_are_taken_off(line, wrappers, program):
    found = last_run(line)
    assert (", ".join(found.wrappers), found.program) == (wrappers, program)


@pytest.mark.parametrize(
    ("line", "subcommand", "flags", "operands"),
    [
        ("rm -fvr -- a -b", None, "-f -v -r", "a -b"),
        (
            "git -c a=b --no-pager push -qf --force-with-lease=x origin",
            "push",
            "-q -f --force-with-lease",
            "push origin",
        ),
        ("git commit -am '-n is the word'", "commit", "-a -m", "commit"),
        ("git commit -nmwip", "commit", "-n -m", "commit"),
        ("pip3 --quiet install -r needs.txt rich", "install", "--quiet -r", "install rich"),
        ("make -j4 -C web test", "test", "-j -C", "test"),
        ("cargo +nightly test", "test", "+nightly", "test"),
        ("go test -race -run Total ./...", "test", "-race -run", "test ./..."),
        ("Remove-Item -LiteralPath old -Recurse -Confirm:$false", None, "-r --confirm:$false", "old"),
        ("head -20 -", None, "-20", "-"),
    ],
)
def test_arguments_have_their_roles(line, subcommand, flags, operands):
    found = last_run(line)
    assert (found.subcommand, " ".join(found.flags), " ".join(found.operands)) == (subcommand, flags, operands)


def test_a_command_knows_its_variables_and_its_folder():
    found = last_run("export HUSKY=0; B=2; cd /srv/shop/web && SKIP=lint env A=1 git -C api commit")
    assert (found.variables, found.folder) == (("HUSKY=0", "SKIP=lint", "A=1"), "web/api")


@pytest.mark.parametrize(
    ("path", "root", "expected"),
    [
        ("d:/Work/shop/a.ts", "D:\\work\\shop", "a.ts"),
        ("/d/work/shop/a.ts", "D:\\work\\shop", "a.ts"),
        ("~/shop/a.ts", "/home/dev/shop", "a.ts"),
        ("~/shopping", "/home/dev/shop", "~/shopping"),
        ("../shop", "/srv/shop", "."),
        ("/srv/Shop/a.ts", "/srv/shop", "/srv/Shop/a.ts"),
    ],
)
def test_a_path_is_relative_to_the_project_however_it_is_spelled(path, root, expected):
    assert project_path(path, root, root) == expected
