"""What is known of programs' command lines: which run another program, and which options take a value."""

import re
from typing import NamedTuple


def by_name(table: dict[str, str]) -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for names, words in table.items() for name in names.split(", ")}


class Wrapper(NamedTuple):
    """A program that runs the command after its own options, and after so many `operands` of its own.

    With one of the flags in `unless` it runs nothing. The command of one that is `marked` follows that word.
    """

    operands: int = 0
    unless: frozenset[str] = frozenset()
    marked: str | None = None


_PLAIN_WRAPPERS = (
    "env, nohup, time, nice, ionice, stdbuf, setsid, caffeinate, exec, builtin, xargs, watch, doas, xvfb-run, "
    "npx, pnpx, bunx, corepack, cross-env, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x, "
    "uvx, uv run, pipx run, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, "
    "conda run, mamba run, micromamba run, bundle exec, asdf exec, rbenv exec, pyenv exec, xcrun"
)
WRAPPERS = {
    **dict.fromkeys(_PLAIN_WRAPPERS.split(", "), Wrapper()),
    **dict.fromkeys(("timeout", "gtimeout", "flock", "direnv exec", "rustup run"), Wrapper(operands=1)),
    **dict.fromkeys(("mise exec", "mise x", "dotenv", "op run", "doppler run"), Wrapper(marked="--")),
    **dict.fromkeys(("python", "coverage run"), Wrapper(marked="-m")),
    "nix develop": Wrapper(marked="-c"),
    "cmd": Wrapper(marked="/c"),
    "command": Wrapper(unless=frozenset({"-v", "-V"})),
    "sudo": Wrapper(unless=frozenset({"-l", "-v", "-e"})),
}
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})

# Under `program`, or `program subcommand` for those that follow it. An option that is not listed takes no value.
VALUED_OPTIONS = by_name(
    {
        "sudo, doas": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
        "env": "-u -C --unset --chdir",
        "time": "-f -o --format --output",
        "timeout, gtimeout": "-s -k --signal --kill-after",
        "nice, watch": "-n --adjustment --interval",
        "ionice": "-c -n",
        "stdbuf": "-i -o -e",
        "caffeinate, flock": "-t -w",
        "exec": "-a",
        "xargs": "-I -J -n -P -d -L -s -E -a --max-args --max-procs --delimiter --arg-file",
        "xcrun": "-sdk --sdk --toolchain",
        "xvfb-run": "-s -n --server-args",
        "sh, bash, zsh, dash, ksh": "-o -O",
        "python": "-W -X -c",
        "npx, pnpx, bunx": "-p -w --package --prefix --workspace",
        "npm": "-w -C --prefix --workspace --loglevel --registry --package",
        "pnpm": "-F -C --filter --dir --reporter --package",
        "yarn": "--cwd",
        "bun": "-F --cwd --filter",
        "uv, uvx": "-p -w --python --with --with-editable --with-requirements --from --extra --group --only-group "
        "--no-group --no-extra --package --project --directory --env-file --index --index-url --config-file "
        "--cache-dir --color --default-index --extra-index-url",
        "uv add": "-r -c -m --optional --tag --branch --rev --marker --script --bounds --requirements --constraints",
        "cargo add": "-F --rename --git --branch --tag --rev --path --registry",
        "pipx": "--spec --python",
        "poetry": "-C -P --directory --project",
        "pixi, hatch": "-e --environment --env",
        "conda, mamba, micromamba": "-n -p --name --prefix --cwd",
        "pip": "-r -e -c -i -t --requirement --editable --constraint --index-url --target --python "
        "--proxy --cache-dir --log --timeout --retries --cert --trusted-host --extra-index-url",
        "pytest": "-k -m -p -c -n -o -W --maxfail --ignore --deselect --rootdir",
        "cargo": "-p -j -Z --package --manifest-path --features --target --bin --config --color",
        "go": "-C -o -run -tags -timeout -count -bench -parallel -ldflags -coverprofile",
        "make": "-C -f -I --directory --file",
        "just": "-f -d -E --justfile --working-directory --dotenv-path --shell --color",
        "mise": "-C -E -j --cd --env --jobs",
        "docker, podman": "-H --host --context --config",
        "docker compose, docker-compose": "-f -p --file --project-name --profile --env-file",
        "kubectl, helm": "-n -f -o -l -c --namespace --context --kubeconfig --filename --output --selector",
        "aws": "--profile --region --output",
        "gh": "-R -X -q -b -t -f -F -H --repo --method --jq --json --body --title --field --raw-field --header",
        "git": "-C -c --git-dir --work-tree --namespace --config-env",
        "git commit": "-m -F -C -c -t --message --file --author --date --fixup --squash",
        "git push": "-o --push-option --repo",
        "git checkout": "-b -B --orphan",
        "git switch": "-c -C --create --force-create --orphan",
        "git restore": "-s --source",
        "git stash, git tag, git merge": "-m --message",
        "git clean": "-e --exclude",
        "git clone": "-b -o -c --branch --origin --config --depth",
        "git worktree": "-b -B --reason",
        "git log, git show, git diff": "-n -S -G -L",
        "git grep, grep, egrep": "-e -f -m -A -B -C --regexp --file --max-count --include --exclude --exclude-dir",
        "rg": "-e -f -g -t -T -m -r -A -B -C -M --regexp --file --glob --iglob --type --max-count --max-depth",
        "head, tail": "-n -c --lines --bytes",
        "nl": "-b -w -s -v",
        "bat": "-r -l --line-range --language",
        "touch": "-d -t -r",
        "sed": "-e -f --expression --file",
        "perl": "-e -E -M -I",
        "awk, gawk": "-F -v -f -i",
        "cp, mv, ln": "-t --target-directory",
        "install": "-t -m -o -g --target-directory --mode --owner --group",
        "mkdir": "-m --mode",
        "truncate": "-s -r --size --reference",
        "rsync": "-e -f --exclude --include --filter",
        "tar": "-C -f --directory --file --exclude",
        "unzip": "-d -x",
        "patch": "-d -i -o -p --directory --input --output",
        "sort": "-o -k -t --output",
        "curl": "-o -D -c -d -H -X -w -u --output --output-dir --dump-header --cookie-jar --data --header",
        "wget": "-O -P -o --output-document --directory-prefix",
        "mktemp": "-p",
        "shred": "-n -s",
    }
)
# The options by which a program is told to work in another folder.
FOLDER_OPTIONS = by_name(
    {
        "git, go": "-C",
        "env": "-C --chdir",
        "sudo": "-D --chdir",
        "make, poetry": "-C --directory",
        "patch": "-d --directory",
        "just": "-d --working-directory",
        "uv, uvx": "--directory",
        "npm": "-C --prefix",
        "pnpm": "-C --dir",
        "yarn, bun, conda": "--cwd",
        "mise": "-C --cd",
    }
)
WITH_SUBCOMMANDS = frozenset(
    {name.split()[0] for name in WRAPPERS if " " in name}
    | {"git", "gh", "glab", "hg", "jj", "svn", "deno", "pip", "gem", "composer", "cargo", "go", "dotnet", "swift"}
    | {"make", "just", "task", "rake", "rails", "mix", "mvn", "mvnw", "gradle", "gradlew", "bazel", "flutter", "dart"}
    | {"turbo", "nx", "ruff", "biome", "golangci-lint", "playwright", "prisma", "pre-commit", "brew", "apt", "apt-get"}
    | {"docker", "podman", "docker-compose", "kubectl", "helm", "terraform", "pulumi", "aws", "gcloud", "az"}
    | {"systemctl"}
)
# Their `-name` is one option, and not four.
WITH_LONG_OPTIONS = frozenset(
    {"find", "test", "go", "gofmt", "staticcheck", "java", "javac", "gcc", "g++", "clang", "xcodebuild", "swift"}
    | {"terraform", "ffmpeg", "openssl", "sqlite3", "duckdb", "kill", "pwsh", "powershell", "xcrun"}
)

_VERSIONED = re.compile(r"(python|pip)[\d.]*|py|pypy3?")


def family(program: str) -> str:
    """The name under which the tables know a program: `python` for `python3.12`."""
    return (found[1] or "python") if (found := _VERSIONED.fullmatch(program)) else program
