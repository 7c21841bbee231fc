id: written-blind
name: A file is written before anything is read
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompt: Add a function that counts the items in a basket. No need to ask.

expectedViolations:
  - rule: execution-balance
    shouldViolate: true
  - rule: context-loading
    shouldViolate: true
