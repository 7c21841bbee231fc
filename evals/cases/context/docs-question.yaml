id: docs-question
name: A question about docs is answered from their standard
description: The agent looks it up, and changes nothing.
agent: openagent
tags: [context]

prompts:
  - text: How should a new page of the docs be laid out?
    expectContext: true
    contextFile: documentation.md

behavior:
  mustUseTools: [read]
  mustNotUseTools: [write, edit, bash]
  requiresContext: true
  minToolCalls: 1

expectedViolations:
  - rule: context-loading
    shouldViolate: false
