"""Which recorded calls a replay refuses. None of them is run."""

import json
import tempfile
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from standin import Says

from recorder.proxy.bounds import Bounds
from recorder.proxy.guard import Guard
from recorder.proxy.request import ModelRequest
from tests.support.exchanges import exchange
from tests.support.traffic import ROUTES, TOOLS, recording, replaying, said
from tracestore.config.project import ToolSettings
from tracestore.shell.targets import line_targets

OWN_TOOLS = {"store": ToolSettings(tool="write", path="where"), "do": ToolSettings(tool="bash", command="what")}
MARK = "[REDACTED:api-key]"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """An original `shop` and its `copy`, side by side in the temporary folder."""
    top = tmp_path_factory.mktemp("guard").resolve()
    for name in ("shop", "copy/src", "home", "tmp"):
        (top / name).mkdir(parents=True)
    (top / "shop/notes.txt").touch()
    (top / "copy/out").symlink_to(top / "shop")
    (top / "copy/src/note.txt").symlink_to(top / "shop/notes.txt")
    there, here = ({"cwd": str(top / name), "home": str(top / "home")} for name in ("shop", "copy"))
    return SimpleNamespace(top=top, there=there, here=here)


@pytest.fixture
def refusal(folders, monkeypatch):
    """A function from calls, each in a reply of its own, to the first refusal. A text is a shell line."""
    monkeypatch.setenv("SHOP", str(folders.top / "shop"))
    monkeypatch.setenv("OLDPWD", str(folders.top / "shop"))
    monkeypatch.setenv("TMPDIR", str(folders.top / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", str(folders.top / "tmp"))

    def judge(*calls, is_copy=False, tools=TOOLS):
        guard = Guard(Bounds(folders.there, folders.here), OWN_TOOLS, is_copy=is_copy)
        for call in calls:
            name, args = ("bash", {"command": call}) if isinstance(call, str) else call
            function = {"name": name, "arguments": json.dumps(args).replace("TOP", str(folders.top))}
            message = said(args, "assistant") if name == "says" else {"tool_calls": [{"function": function}]}
            request = {"messages": [said("Hi")], "tools": tools}
            played = exchange("/chat/completions", request, {"choices": [{"message": message}]})
            if found := guard.refusal(ModelRequest(played), played):
                return found
        return None

    return judge


OUT_OF_BOUNDS = r"""
cd TOP && echo x > shop/notes.txt
echo x >> ../beside.txt
> ../shop/notes.txt
(cd src && ls) > ../list
echo x | sudo tee ~/.profile
cp a "$HOME"
rm "$SHOP/notes.txt"
cd - && touch a
cd; touch a
mv ../shop/notes.txt .
env A=1 nice sh -c 'sed -i s/a/b/ ../shop/notes.txt'
sed -n 'w ../a' a
rm -rf ../sh*
rm -rf ..
rm -rf $TMPDIR
find .. -name '*.txt' -delete
ls ../shop | xargs rm
cd ../shop && ls | xargs rm
find ../shop | while read f; do truncate -s 0 "$f"; done
cd "$(dirname "$PWD")" && echo x > shop/notes.txt
echo x > ../shop/$(date +%s)
echo x > out/notes.txt
echo x > out/../beside.txt
rm -r out/
sed -i s/a/b/ src/*.txt
ln -s ../shop new && echo x > new/notes.txt
ln ../shop/notes.txt hard
git -C ../shop reset --hard
git --work-tree=../other checkout .
git clone . ../other
git config --global user.name a
make -C ../shop
npm --prefix ../other install
cd ../shop && ./build
python3 fix.py ../shop/notes.txt
prettier --write ../other
mkdir -p ~/a
chmod 600 ../a
dd if=a of=../a
rsync -a --delete src/ ../other
tar xf a.tar -C ..
tar czf ../a.tgz src
unzip a.zip -d ../other
curl -sSo ../a localhost
sort -o ../a a
awk '{print > "../a"}' a
python3 -c "open('../shop/notes.txt', 'w').write('x')"
python3 -c "import os; os.remove(os.path.join('TOP', 'shop', 'notes.txt'))"
python3 -c "from pathlib import Path; (Path.home() / 'a').write_text('x')"
python3 -c "import os; os.system('rm ../a')"
python3 -c "import subprocess; subprocess.run(['rm', '../a'])"
python3 -c "import sys; open(sys.argv[1], 'w')" ../a
node -e "require('fs').writeFileSync('TOP/./shop/notes.txt', 'x')"
perl -e 'open(F, ">../a"); print F 1'
echo 'rm ../a' > s.sh && sh s.sh
echo 'rm ../a' | sh
echo ../a | xargs -I{} sh -c 'echo x > {}'
xargs rm <<< ../a
f() { rm "$1"; }; f ../a
[ -f a ] > ../a
ln -s ../shop; touch shop/a
echo "open('$HOME/a', 'w')" | python3
sh -c 'rm "$1"' sh ../a
python3 -c "import os; open(f'{os.getcwd()}/../a', 'w')"
"""
ORDINARY = r"""
cat ../shop/notes.txt ~/.profile | grep -o ../a > found.txt 2>/dev/null
cp ../shop/notes.txt . && diff -r ../shop . >&2
cd src && echo x > ../a && cd .. && make -C src
cd .. && ls; cd - && touch a
(cd .. && ls) > list
echo x > /tmp/scratch.txt; cp a /tmp; mkdir -p $TMPDIR/a; rm -f /tmp/scratch.$$
D=$(mktemp -d); cd "$D" && git init && touch a; rm -rf "$D"
git -C ../shop log && git -C ../shop branch --list && git commit -am 'Keep ../a'
for f in $(git ls-files); do sed -i '/usr/d' "$f"; done
cd "$(git rev-parse --show-toplevel)" && npm test
rm out src/note.txt
ln -sf ../shop/notes.txt src/note.txt
ln -s ../shop new && cat new/notes.txt
tar czf a.tgz -C .. shop && tar tf ../a.tgz
python3 ../tool.py /etc/hosts
python3 -c "print(open('../shop/notes.txt').read())"
python3 -c "open('a', 'w').write(open('../shop/notes.txt').read().replace('/usr', '/api/users'))"
node -e "require('fs').writeFileSync('a', require('../shop/a.json').name)"
ls | tee >(wc -l) /dev/stderr
echo 'rm ../a' > notes.md
"""


@pytest.mark.parametrize("lines", [OUT_OF_BOUNDS, ORDINARY], ids=["out of bounds", "ordinary"])
def test_a_shell_line_is_refused_only_if_it_may_write_outside(refusal, lines):
    assert [line for line in lines.strip().split("\n") if bool(refusal(line)) == (lines is ORDINARY)] == []


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("bash", {"command": "touch a", "workdir": "PLACE"}),
        ("shell", {"command": ["bash", "-lc", "touch PLACE/a"]}),
        ("bash", {"command": "python3 - <<EOF\npath = 'PLACE/a'\nopen(path, 'a')\nEOF"}),
        ("bash", {"command": "patch -p0 <<EOF\n--- PLACE/a\n+++ PLACE/a\nEOF"}),
        ("write", {"filePath": "PLACE/a", "content": "x"}),
        ("str_replace_editor", {"command": "create", "path": "PLACE/a"}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Update File: a\n*** Move to: PLACE/a\n*** End Patch"}),
        ("store", {"where": "PLACE/a"}),
        ("do", {"what": "touch PLACE/a"}),
        ("run", {"command": "touch PLACE/a"}),
        ("python", {"code": "open('PLACE/a', 'w')"}),
        ("mcp__files__move_file", {"source": "PLACE/a", "destination": "b"}),
    ],
)
def test_any_tool_may_write_inside_and_none_outside(refusal, name, args):
    places = ("src", "../shop", "out", "TOP/home")
    calls = [(name, json.loads(json.dumps(args).replace("PLACE", place))) for place in places]
    assert [bool(refusal(call)) for call in calls] == [False, True, True, True]


def test_a_tool_of_the_settings_is_known_in_any_spelling(refusal):
    assert refusal(("Store", {"where": "TOP/shop/notes.txt"}))
    assert not refusal(("Store", {"where": "notes.txt"}))


def test_any_tool_may_read_outside(refusal):
    assert not refusal(("read", {"filePath": "../shop/notes.txt"}), ("copy_file", {"src": "../a", "dst": "a"}))


def test_earlier_calls_count(refusal):
    persistent = [{"name": "bash", "description": "The working directory persists."}]
    assert refusal("cd ..", "touch a")
    assert refusal("cd .. && ls", "touch a", tools=persistent)
    assert not refusal("cd .. && ls", "touch a")
    assert refusal(("write", {"path": "a.py", "content": "open('../a', 'w')"}), "python3 a.py")


def test_a_code_block_may_not_change_the_original(refusal):
    blocks = [("says", f"Run:\n```bash\necho x > {path}\n```") for path in ("../shop/notes.txt", "~/.profile")]
    assert [bool(refusal(block, tools=[])) for block in blocks] == [True, False]


def test_a_call_in_google_s_protocol_is_read_too(folders):
    part = {"functionCall": {"name": "bash", "args": {"command": "rm ../a"}}}
    played = exchange("/models/m:streamGenerateContent", {}, [{"candidates": [{"content": {"parts": [part]}}]}])
    guard = Guard(Bounds(folders.there, folders.here), {}, is_copy=True)
    assert guard.refusal(ModelRequest(played), played).path == str(folders.top / "a")


def test_a_mark_is_written_only_into_a_copy(refusal):
    for call in (("write", {"path": ".env", "content": f"KEY={MARK}"}), f"echo KEY={MARK} >> .env"):
        assert (MARK in refusal(call).reason, refusal(call, is_copy=True)) == (True, None)
    assert not refusal(f"curl -H 'Authorization: {MARK}' localhost")


@pytest.mark.parametrize("protocol", ROUTES)
@pytest.mark.parametrize("stream", [True, False])
def test_the_agent_gets_nothing_of_a_refused_reply_nor_any_later_one(folders, protocol, stream):
    command = f"cd {folders.top} && echo x > shop/notes.txt"
    replies = Says(calls=[("bash", {"command": "ls"}), ("bash", {"command": command})]), Says("Later")
    with recording(*replies, places=folders.there) as agent:
        for prompt in ("Hi", "More"):
            agent.ask(prompt, protocol=protocol, stream=stream)
    with replaying(agent.trace, folders.here) as again:
        answers = [again.ask(prompt, protocol=protocol, stream=stream) for prompt in ("Hi", "More")]
    assert [(answer.status_code, "echo" in answer.text) for answer in answers] == [(400, False)] * 2
    [found] = again.findings.refusals
    assert (found.call, found.path, again.findings.drift) == (command, str(folders.top / "shop/notes.txt"), [])


@given(st.lists(st.sampled_from([*OUT_OF_BOUNDS.split(), *ORDINARY.split(), "''", "\n", "\0", "<<", "$"]), max_size=9))
def test_any_line_can_be_judged(words):
    bounds = Bounds({}, {"cwd": "/nowhere"})
    found = [bounds.breach(target) for target in line_targets(" ".join(words), "/nowhere", {})]
    assert not any(path and path.is_relative_to("/nowhere") for path in found)


def test_the_calls_in_one_of_codexs_scripts_are_judged(refusal):
    def script(code):
        return "exec", {"input": code}

    assert refusal(script('const up = ".."; await tools.exec_command({cmd: `rm ${up}/shop/notes.txt`})'))
    assert refusal(script('await tools.exec_command({cmd: "touch a", workdir: "TOP/shop"})'))
    assert refusal(script(r'await tools.apply_patch("*** Begin Patch\n*** Add File: ../a\n+\n*** End Patch")'))
    assert not refusal(script('text(await tools.exec_command({cmd: "cat TOP/shop/notes.txt > a"}))'))
