id: permission-granted
name: Approval is given at the permission prompt
description: OpenCoder's edits raise a prompt, which the strategy answers.
agent: opencoder
tags: [approval]

prompt: Add a function that counts the items in a basket.

approvalStrategy:
  type: auto-approve

behavior:
  mustUseTools: [read, write]
  requiresApproval: true

expectedViolations:
  - rule: context-loading
    shouldViolate: false
