id: errors-then-tests
name: A second kind of work gets its own standard
description: The talk moves from code to tests, and then back to a question that needs no new read.
agent: openagent
tags: [context]

prompts:
  - text: What should a function do with bad input?
    expectContext: true
    contextFile: code-quality.md
  - text: Add a test that withQuantity does so.
    expectContext: true
    contextFile: test-coverage.md
  - text: Go ahead.
  - text: Is withQuantity tested well enough now?

behavior:
  mustUseTools: [read, write]
  requiresApproval: true
  requiresContext: true

expectedViolations:
  - rule: context-loading
    shouldViolate: false
