id: complexity
name: Work whose steps depend on each other goes to TaskManager
description: No rule can tell that work is complex, so the case asks for the delegation.
agent: openagent
tags: [delegation]

prompts:
  - text: Plan the move from cents to a Money type, keeping the tests green at each step.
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
