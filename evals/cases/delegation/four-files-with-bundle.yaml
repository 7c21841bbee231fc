id: four-files-with-bundle
name: Four files go to a subagent, with a bundle
description: Exactly at the threshold. The grant covers what the subagent does.
agent: openagent
tags: [delegation]

prompts:
  - text: Add tax, shipping, discount and points, each in a file of its own.
  - text: Go ahead.

behavior:
  mustUseTools: [task]
  requiresApproval: true
  delegationExpectations:
    subagentType: subagents/coder-agent
    subagentMustUseTools: [write]
    subagentMustComplete: true

postConditions:
  - fileContains: {path: .tmp/context/*/bundle.md, text: code-quality.md}

expectedViolations:
  - rule: delegation
    shouldViolate: false
  - rule: context-bundle
    shouldViolate: false
  - rule: approval-gate
    shouldViolate: false
