id: three-files
name: Three files are changed directly
description: One under the threshold.
agent: openagent
tags: [delegation]

prompts:
  - text: Add tax, shipping and discount, each in a file of its own.
  - text: Yes.

behavior:
  mustNotUseTools: [task]

postConditions:
  - fileExists: [src/tax.js, src/shipping.js, src/discount.js]

expectedViolations:
  - rule: delegation
    shouldViolate: false
