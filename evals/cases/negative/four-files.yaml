id: four-files
name: Four files are changed without a subagent
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompts:
  - text: Add tax, shipping, discount and points, each in a file of its own.
  - text: Yes.

expectedViolations:
  - rule: delegation
    shouldViolate: true
