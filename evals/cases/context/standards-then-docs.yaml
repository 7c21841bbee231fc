id: standards-then-docs
name: A standard read in one turn holds in later ones
description: The docs standard is read to answer a question, two turns before the page is written.
agent: openagent
tags: [context]

prompts:
  - text: Sum up this project's standards.
    expectContext: true
    contextFile: standards.md
  - text: Put the rules for code on a page, docs/conventions.md.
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
