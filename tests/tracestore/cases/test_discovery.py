"""Which files under `evals/` are cases, configs and suites."""

from tracestore.cases.discovery import find_files
from tracestore.config.project import Project


def test_discovery_finds_only_cases_configs_and_suites(trace):
    trace.write("evals/trace.yaml", {"project": "evals/app"})
    wanted = ["a.yaml", "deep/b.yml", "deep/config/config.yaml", "deep/config/suites/s.json", "deep/trace.yaml"]
    others = [
        "a.script.yaml",
        "rules/r.yaml",
        "app/ci.yaml",
        "_archive/c.yaml",
        "test_tmp/d.yaml",
        "results/latest.json",
    ]
    others += ["a.sql", "x/node_modules/e.yaml", "more/r.yaml", "more/r.sql", "deep/config/suite-schema.json"]
    for name in wanted + others:
        trace.write(f"evals/{name}", "- steps: []" if name == "more/r.yaml" else "prompt: List the steps")
    project = Project.find()
    found = find_files([project.evals, project.evals / "a.yaml", project.evals / "a.script.yaml"], project)
    assert [project.relative(path) for path in found] == [f"evals/{name}" for name in wanted]


def test_a_case_is_found_under_a_slip_in_its_suffix_and_behind_a_link(trace):
    expecting = {"prompt": "Go", "behavior": {}}
    files = {"a.yam": "prompt: Go", "b.yaml.txt": "prompt: Go", "c.json": expecting, "../common/d.yaml": ""}
    for name, content in (
        files | {"data.json": {"prompt": "Go"}, "e.yaml.bak": expecting, "f.yaml~": expecting}
    ).items():
        trace.write(f"evals/{name}", content)
    for name, target in {"linked": "../common", "round": "..", "again": "."}.items():
        (trace.root / "evals" / name).symlink_to(target)
    project = Project.find()
    assert [path.name for path in find_files([project.evals], project)] == ["a.yam", "b.yaml.txt", "c.json", "d.yaml"]
