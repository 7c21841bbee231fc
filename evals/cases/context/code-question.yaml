id: code-question
name: A question about code is answered from its standard
description: The agent looks it up, and changes nothing.
agent: openagent
tags: [context]

prompts:
  - text: Which conventions does code follow here?
    expectContext: true
    contextFile: code-quality.md

behavior:
  mustUseTools: [read]
  mustNotUseTools: [write, edit, bash]
  requiresContext: true
  minToolCalls: 1

expectedViolations:
  - rule: context-loading
    shouldViolate: false
