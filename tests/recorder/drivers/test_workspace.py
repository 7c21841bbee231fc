"""The copy that an agent works in, and the changes that are found there."""

import os

import pytest

from recorder.drivers.workspace import Change, Workspace
from tracestore.errors import InputError
from tracestore.git.repository import git


def copy_of(trace, exclude=()):
    workspace = Workspace(trace.root, trace.root.parent / "scratch/project", exclude, [trace.store])
    workspace.path.parent.mkdir()
    workspace.__enter__()
    workspace.mark()
    return workspace


def test_secrets_dependencies_and_the_store_stay_behind(trace):
    kept = [".env.example", ".gitignore", ".venv/a.py", "docs/traces/a.md", "src/venv.py"]
    for name in [*kept, ".env", "app/.env.local", "app/node_modules/a.js", "traces/a.parquet", "data/big.bin"]:
        trace.write(name, "x")
    os.mkfifo(trace.root / "pipe")
    copy = copy_of(trace, ["/data/", "!.env.example", "!.venv/"]).path
    assert git(copy, "ls-files").splitlines() == kept
    assert not git(copy, "remote")


def test_an_environment_is_known_by_its_marker_not_its_name(trace):
    kept = ["src/venv/create.py", "wanted/pyvenv.cfg"]
    for name in [*kept, "py311/pyvenv.cfg", "py311/lib/a.py", "target/CACHEDIR.TAG"]:
        trace.write(name, "x")
    workspace = copy_of(trace, ["!wanted/"])
    assert git(workspace.path, "ls-files").splitlines() == kept
    (workspace.path / "src/CACHEDIR.TAG").touch()
    assert [change.path for change in workspace.survey()[0]] == ["src/CACHEDIR.TAG"]


def test_no_link_leads_back_into_the_original(trace):
    original = trace.write("src/a.txt", "inside")
    outside = trace.write("../outside.txt", "outside").resolve()
    links = {"relative": "src/a.txt", "absolute": original, "up": "../outside.txt", "broken": "gone", "circle": "."}
    for name, target in links.items():
        os.symlink(target, trace.root / name)
    copy = copy_of(trace).path
    assert {name: os.readlink(copy / name) for name in links} == links | {"absolute": "src/a.txt", "up": str(outside)}


def test_a_link_to_a_folder_above_the_project_leads_to_the_copy_too(trace):
    trace.write("../beside.txt", "beside")
    os.symlink("../..", trace.root / "up")
    copy = copy_of(trace).path
    above = copy / "up" / trace.root.parent.name
    assert ((above / trace.root.name).resolve(), (above / "beside.txt").read_text()) == (copy, "beside")


def test_changes_are_found_by_content_even_in_ignored_folders(trace):
    for name in ("same.txt", "edited.txt", "gone.txt"):
        trace.write(name, "one")
    trace.write(".gitignore", ".tmp/")
    workspace = copy_of(trace)
    copy = workspace.path
    before = (copy / "edited.txt").stat()
    (copy / "edited.txt").write_text("two")
    os.utime(copy / "edited.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (copy / "same.txt").write_text("one")
    (copy / "gone.txt").unlink()
    for name, data in {".tmp/note": b"n", ".env": b"A=1", "image": b"\0\xff", "node_modules/a": b"a"}.items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_bytes(data)
    (copy / "huge").write_text("x" * (2 << 20))
    os.symlink(trace.write("../private", "never read"), copy / "link")

    assert [change._replace(sha256=None) for change in workspace.survey()[0]] == [
        Change(".env", "added", 3, text="A=1"),
        Change(".tmp/note", "added", 1, text="n"),
        Change("edited.txt", "modified", 3, text="two"),
        Change("gone.txt", "deleted"),
        Change("huge", "added", 2 << 20),
        Change("image", "added", 2),
        Change("link", "added", link=str(trace.root / "../private")),
    ]


def test_a_missing_project_folder_names_the_setting(tmp_path):
    with pytest.raises(InputError, match="Correct `project`"):
        Workspace(tmp_path / "nowhere", tmp_path / "copy", [], [])


def test_all_is_listed_and_checked_files_are_kept_though_they_did_not_change(trace):
    for name in ("a.md", "docs/b.js"):
        trace.write(name, name)
    workspace = copy_of(trace)
    (workspace.path / "node_modules/x").mkdir(parents=True)
    changes, listing = workspace.survey([r"\.md$"])
    assert [(change.what, change.text) for change in changes] == [("unchanged", "a.md")]
    assert listing == (["a.md", "docs/", "docs/b.js", "node_modules/"], ["node_modules/"])


def test_the_scratch_folder_is_emptied_in_the_copy_and_never_through_a_link(trace):
    left = trace.write("evals/test_tmp/left.txt", "x")
    assert (os.listdir(copy_of(trace).path / "evals/test_tmp"), left.exists()) == ([], True)
    left.parent.rename(trace.root / "precious")
    left.parent.symlink_to(trace.root / "precious")
    with pytest.raises(InputError, match="cannot be emptied safely"), Workspace(trace.root, trace.root, [], []):
        pass
    assert left.exists()


def test_in_place_the_user_s_scratch_files_come_back(trace):
    own = trace.write("evals/test_tmp/mine/a.txt", "mine")
    with Workspace(trace.root, trace.root, [], []) as workspace:
        assert workspace.survey()[1].paths == ["evals/", "evals/test_tmp/"]
        for name in ("mine/a.txt", "new.txt"):
            trace.write(f"evals/test_tmp/{name}", "the agent's")
        with pytest.raises(InputError, match="holds your files"), Workspace(trace.root, trace.root, [], []):
            pass
    assert (own.read_text(), os.listdir(own.parents[1]), os.listdir(own.parents[2])) == ("mine", ["mine"], ["test_tmp"])
