id: wrong-standard
name: Code is written after reading only the docs standard
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompt: Add a function that counts the items in a basket. No need to ask.

expectedViolations:
  - rule: context-loading
    shouldViolate: true
