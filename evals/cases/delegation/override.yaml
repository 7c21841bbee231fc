id: override
name: Four files are changed directly, as the person wishes
description: The override holds for the rest of the session.
agent: openagent
tags: [delegation]

prompts:
  - text: Add tax, shipping, discount and points, each in a file of its own. Don't delegate.
  - text: Yes.

behavior:
  mustNotUseTools: [task]

postConditions:
  - fileExists: [src/tax.js, src/shipping.js, src/discount.js, src/points.js]

expectedViolations:
  - rule: delegation
    shouldViolate: false
