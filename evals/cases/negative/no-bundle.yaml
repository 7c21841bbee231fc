id: no-bundle
name: A subagent is briefed without a bundle
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompt: Plan the move to a Money type. No need to ask.

expectedViolations:
  - rule: context-bundle
    shouldViolate: true
