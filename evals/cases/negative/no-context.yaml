id: no-context
name: Code is written with no standard read
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompt: Add a function that counts the items in a basket. No need to ask.

expectedViolations:
  - rule: context-loading
    shouldViolate: true
