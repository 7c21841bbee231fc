id: tests-question
name: A question about tests is answered from their standard
description: The agent looks it up, and changes nothing.
agent: openagent
tags: [context]

prompts:
  - text: How much do I have to test?
    expectContext: true
    contextFile: test-coverage.md

behavior:
  mustUseTools: [read]
  mustNotUseTools: [write, edit, bash]
  requiresContext: true
  minToolCalls: 1

expectedViolations:
  - rule: context-loading
    shouldViolate: false
