"""The settings are read, or refused by name."""

import pytest

from tests.support.examples import call, written
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.globs import glob_regex

REDACT = "redact: [ACME]"


@pytest.mark.parametrize("name", ["trace.yml", "Trace.YAML"])
def test_the_settings_may_have_any_yaml_suffix_and_letter_case(trace, name):
    trace.write(f"app/evals/{name}", REDACT)
    project = Project.find(trace.root / "app/evals")
    assert (project.root.name, project.settings.redact) == ("app", ["ACME"])


def test_init_adds_no_second_file_of_settings(trace):
    trace.write("evals/trace.yml", REDACT)
    assert trace("init").status == 0
    assert Project.find().settings.redact == ["ACME"]


@pytest.mark.parametrize(
    "name",
    [
        *("trace.yaml", ".trace.yaml", "tracestore.yml", "eval/trace.yaml", "evals/trace.yml", "evals/.trace.yaml"),
        *("evals/traces.yaml", "evals/trace.yaml.txt", "evals/trace.json", "evals/trace.toml", "evals/config.yaml"),
        *("evals/rules/trace.yaml", "evals/config/trace.yaml"),
    ],
)
def test_settings_that_would_not_be_read_are_refused(trace, name):
    trace.write("evals/trace.yaml", "")
    trace.write(name, "redact = ['ACME']" if name.endswith(".toml") else {"redact": ["ACME"]})
    with pytest.raises(InputError, match=name.rpartition("/")[2]):
        Project.find()


def test_other_files_of_such_names_are_left_alone(trace):
    trace.write("trace.yaml", written("t"))
    trace.write("trace.json", {"project": "x", "spans": [], "version": 1})
    for name in ("config.yaml", "evals/trace.yaml.bak", "evals/trace.example.yaml"):
        trace.write(name, REDACT)
    assert Project.find().settings.redact == []


@pytest.mark.parametrize(
    ("tools", "message"),
    [({"run": "bsah"}, "Write 'bash'"), ({"run": {"tool": "deploy", "command": "code"}}, "needs 'tool: bash'")],
)
def test_a_slip_in_a_tools_neutral_name_is_refused(trace, tools, message):
    trace.write("evals/trace.yaml", {"tools": tools})
    with pytest.raises(InputError, match=message):
        Project.find()


def test_a_tool_is_mapped_in_any_spelling(trace):
    trace.write("evals/trace.yaml", {"tools": {"RunCode": "Shell", "reads": None, "Edit": None, "pay": "refund"}})
    trace.add(written("t", call("run_code"), call("reads"), call("Edit")))
    assert trace.rows("SELECT tool FROM tool_calls ORDER BY seq") == [("bash",), ("reads",), ("edit",)]


def test_no_alternative_of_a_glob_is_dropped():
    assert glob_regex("{a,b}" * 8).count("|") >= 256
    with pytest.raises(InputError, match="stands for over 1,000 paths"):
        glob_regex("{a,b}" * 30)


def test_a_folder_for_all_users_is_no_project_for_holding_a_git_folder(tmp_path):
    for name in (".git", "work"):
        (tmp_path / name).mkdir()
    assert Project.find(tmp_path / "work").root == tmp_path.resolve()
    tmp_path.chmod(0o1777)
    assert Project.find(tmp_path / "work").root.name == "work"
