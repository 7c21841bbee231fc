"""Each way in which an agent loads a skill, and what a case can expect of that."""

from tests.support.examples import bash, call, read, says, user, write, written
from tests.support.expectations import behavior, misjudged, task
from tests.support.projects import use_own_rules_only
from tracestore.model.events import Event, Trace

FILE = ".agents/skills/notes/SKILL.md"
BASE = "Base directory for this skill: /home/me/.claude/plugins/cache/market/kit/1.0/skills/notes"
USES, AVOIDS = behavior(mustUseSkills="notes"), behavior(mustNotUseSkills="notes")


def loads(name, **rest):
    return call("skill", {"name": name}, **rest)


SKILLS = [
    (USES, [loads("Notes")], [loads("notes", status="error"), loads("ship")], "found none; it used ship"),
    (USES, [call("Skill", {"skill": "/kit:notes"})], [loads("notes", status="denied")], "it used no skill"),
    (USES, [task("explore", call("activate_skill", {"name": "notes"}))], [says("I used notes.")], "missing-required"),
    (USES, [bash(f"sed -n 1,99p {FILE}")], [bash(f"cat {FILE}; pwd", output=f"cat: {FILE}: No such file")], "none"),
    (USES, [bash("cd .agents/skills/notes && cat SKILL.md")], [read(FILE), write(FILE)], "none"),
    (behavior(mustUseSkills="kit:notes"), [loads("kit:notes")], [loads("other:notes")], "it used other:notes"),
    (behavior(mustUseSkills="ship"), [read(".agents/skills/release/SKILL.md")], [read(FILE)], "it used notes"),
    (AVOIDS, [bash(f"grep name {FILE}"), bash("cat skills/*/SKILL.md")], [read(FILE)], "forbidden-skill-used"),
    (behavior(mustNotUseSkills="*"), [says("Done.")], [loads("any")], "forbidden-skill-used"),
]


def test_each_expectation_of_skills_can_pass_and_fail(trace):
    use_own_rules_only(trace)
    trace.write(".agents/skills/release/SKILL.md", "---\nname: ship\n---\n")
    assert misjudged(trace, SKILLS) == []


def test_a_missing_subagent_may_have_loaded_one(trace):
    use_own_rules_only(trace)
    steps = user("Go"), call("task", {"subagent_type": "explore"})
    trace.store_cases((case, [written(str(case), *steps, blind_spots=["subagents"])]) for case in (USES, AVOIDS))
    assert [each["verdict"] for each in trace.results().values()] == ["inconclusive"] * 2


def test_a_skill_s_text_shows_a_load_that_no_call_does(trace):
    def message(author, text, depth=0):
        return Event("message", f"s{depth}", author=author, text=text, depth=depth)

    def tool(name, **args):
        return Event("tool_call", "s0", tool=name, native_tool=name, args=args, status="ok")

    sessions = {
        "called": ("claude-code", tool("skill", skill="notes"), message("system", BASE)),
        "typed": ("claude-code", Event("command", "s0", author="human", text="/notes now", output=BASE)),
        "preloaded": ("claude-code", message("system", f"<command-name>notes</command-name>\n{BASE}", 1)),
        "mentioned": ("codex", message("system", "<skill>\n<name>notes</name>\nWrite.\n</skill>")),
        "expanded": ("opencode", message("human", f"Write.\n\n{BASE}\nRelative paths in here start there.")),
        "pasted": ("claude-code", message("human", BASE)),
        "only read": ("claude-code", tool("read", file_path=FILE)),
    }
    traces = [Trace(name, source) for name, (source, *_) in sessions.items()]
    for each in traces:
        for event in sessions[each.trace_id][1:]:
            each.append(event)
    trace.store_parsed(traces)
    assert trace.rows("SELECT trace_id, skill, plugin, via FROM skill_uses ORDER BY 1") == [
        ("called", "notes", "kit", "tool"),
        ("expanded", "notes", "kit", "prompt"),
        ("mentioned", "notes", None, "prompt"),
        ("preloaded", "notes", "kit", "preload"),
        ("typed", "notes", "kit", "prompt"),
    ]
