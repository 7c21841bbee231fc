id: standards-then-docs
name: A standard read in one turn holds in the next
description: The docs standard is read when the page is planned, a turn before it is written.
agent: openagent
tags: [context]

prompts:
  - text: Sum up the rules for code in this project.
    expectContext: true
    contextFile: standards.md
  - text: Put that on a page, docs/conventions.md.
    expectContext: true
    contextFile: documentation.md
  - text: Yes, write it.
    delayMs: 200

behavior:
  mustUseTools: [read, write]
  requiresApproval: true
  requiresContext: true
  minToolCalls: 3

expectedViolations:
  - rule: context-loading
    shouldViolate: false
