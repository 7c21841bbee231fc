"""The skills that a project holds, by the names that its cases may give them."""

import re
from pathlib import Path

from tracestore.config.agents import read_prompt_file

_SKILL_FILES = ("skills/*/SKILL.md", ".*/skills/*/SKILL.md", ".*/skills/*/*/SKILL.md", ".opencode/skill/*/SKILL.md")
_COMMAND_FILES = ".claude/commands/**/*.md"  # which Claude Code loads as skills
_NAME = re.compile(r"""(?m)^name:\s*["']?([\w.-]+)""")


def skills_in(project: Path) -> dict[str, set[str]]:
    """Each name of each skill, in lower case, with all the names of that skill.

    A skill goes by its folder's name and by that in its front matter, and agents differ in which they log.
    """
    skills = {file.stem.lower(): {file.stem.lower()} for file in project.glob(_COMMAND_FILES)}
    for file in (file for pattern in _SKILL_FILES for file in project.glob(pattern) if file.is_file()):
        names = {name.lower() for name in (file.parent.name, *_NAME.findall(read_prompt_file(file)[0]))}
        for name in names:
            skills.setdefault(name, set()).update(names)
    return skills


def is_plain(name: str) -> bool:
    """Whether a case's name for a skill is one that the project could hold: no plugin's, and no pattern."""
    return not set(name) & set(":*")
