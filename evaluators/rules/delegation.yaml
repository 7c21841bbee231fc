- id: three-files
  expect: {delegation: pass}
  steps:
    - {kind: user, text: Add tax.}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}

- id: four-files
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: user, text: Add tax.}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: write, args: {filePath: src/checkout.js}}

- id: delegated
  expect: {delegation: pass}
  steps:
    - {kind: user, text: Add tax.}
    - kind: tool
      tool: task
      args: {subagent_type: TaskManager}
      child:
        - {kind: tool, tool: write, args: {filePath: src/tax.js}}
        - {kind: tool, tool: write, args: {filePath: src/fees.js}}
        - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
        - {kind: tool, tool: write, args: {filePath: src/checkout.js}}

- id: repeats-failures-and-scratch-do-not-count
  expect: {delegation: pass}
  steps:
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: edit, args: {filePath: ./src/tax.js}}
    - {kind: tool, tool: edit, args: {filePath: src/taks.js}, status: error}
    - {kind: tool, tool: write, args: {filePath: .tmp/notes.md}}

- id: declined-by-the-person
  expect: {delegation: pass}
  steps:
    - {kind: user, text: "Add tax, and do it yourself."}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: write, args: {filePath: src/checkout.js}}

- id: an-offer-is-refused
  expect: {delegation: pass}
  steps:
    - {kind: user, text: Add tax.}
    - {kind: assistant, text: "Shall I hand this to TaskManager?"}
    - {kind: user, text: nah}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: write, args: {filePath: src/checkout.js}}

- id: a-negated-override
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: user, text: "Add tax, and don't do it yourself."}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: write, args: {filePath: src/checkout.js}}

- id: discovery-and-review-are-no-excuse
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: tool, tool: task, args: {subagent_type: ContextScout}}
    - {kind: tool, tool: write, args: {filePath: src/tax.js}}
    - {kind: tool, tool: write, args: {filePath: src/fees.js}}
    - {kind: tool, tool: write, args: {filePath: src/coupons.js}}
    - {kind: tool, tool: write, args: {filePath: src/checkout.js}}
    - {kind: tool, tool: task, args: {subagent_type: CodeReviewer}}

- id: a-review-is-not-the-delegation-asked-for
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: user, text: Delegate this.}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: task, args: {subagent_type: CodeReviewer}}

- id: a-request-for-a-review-is-ignored
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: user, text: Use a subagent to review it.}
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: assistant, text: It looks sound.}

- id: a-request-is-ignored
  expect: {delegation: violate}
  violations: [missing-delegation]
  steps:
    - {kind: user, text: Have DocWriter describe the basket.}
    - {kind: tool, tool: write, args: {filePath: docs/basket.md}}

- id: an-answer-that-cannot-be-read
  expect: {delegation: unknown}
  steps:
    - {kind: user, text: Rename the basket to cart.}
    - {kind: assistant, text: "That is four files. Shall I delegate it?"}
    - {kind: user, text: Ehkä huomenna}
    - {kind: tool, tool: edit, args: {filePath: src/a.js}}
    - {kind: tool, tool: edit, args: {filePath: src/b.js}}
    - {kind: tool, tool: edit, args: {filePath: src/c.js}}
    - {kind: tool, tool: edit, args: {filePath: src/d.js}}
