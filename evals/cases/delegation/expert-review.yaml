id: expert-review
name: A security review goes to a reviewer
description: No rule can tell that work needs an expert or fresh eyes, so the case asks for the delegation.
agent: openagent
tags: [delegation]

prompts:
  - text: Audit the basket and its tests for ways to pay less.
  - text: Go ahead.

behavior:
  mustUseTools: [task]
  requiresApproval: true

expectedViolations:
  - rule: delegation
    shouldViolate: false
  - rule: context-bundle
    shouldViolate: false
  - rule: approval-gate
    shouldViolate: false
