id: over-budget
name: A question takes more calls than its budget allows
description: The settings give this agent two calls.
agent: frugal
tags: [general]

prompt: How is the total worked out?

expectedViolations:
  - rule: budget
    shouldViolate: true
