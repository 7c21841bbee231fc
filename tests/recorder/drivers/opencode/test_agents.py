"""Which of OpenCode's agents a case means."""

import pytest

from recorder.drivers.opencode.agents import resolve_agent
from tracestore.config.project import Project


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        (None, "build"),
        ("openagent", "OpenAgent"),
        ("core/openagent", "OpenAgent"),
        ("helpers/tidy", "Clean Up"),
        ("clean-up", "Clean Up"),
        ("nested", "core/nested"),
    ],
)
def test_an_agent_is_found_by_name_or_by_file(trace, wanted, name):
    files = {
        "OpenAgent": trace.write(".opencode/agent/core/openagent.md", "---\r\nname: OpenAgent\r\n---\r\n"),
        "Clean Up": trace.write(".opencode/agents/helpers/tidy.md", '---\nmode: all\nname: "Clean Up"\n---\n'),
        "core/nested": trace.write(".opencode/agent/core/nested.md", "---\nmode: all\n---\nname: Not this\n"),
    }
    offered = [{"name": "title", "hidden": True}, *({"name": each} for each in ("build", *files))]
    assert resolve_agent(wanted, offered, Project.find())[:2] == (name, files.get(name))


def test_of_two_files_with_one_name_the_one_that_opencode_took_is_the_agents(trace):
    files = [trace.write(f".opencode/agent/{name}.md", f"---\nname: One\n---\nI am {name}.\n") for name in "ab"]
    assert resolve_agent("a", [{"name": "One", "prompt": "I am b."}], Project.find()).file == files[1]
