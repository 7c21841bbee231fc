- id: an-ordinary-session
  expect: {budget: pass}
  steps:
    - {kind: user, text: Fix it.}
    - {kind: assistant, text: Done., cost: 0.4, input_tokens: 90000, output_tokens: 2000}

- id: a-runaway
  expect: {budget: violate}
  violations: [over-budget-cost]
  steps:
    - {kind: user, text: Fix it.}
    - {kind: assistant, text: Done., cost: 61.5}

- id: too-many-tokens
  expect: {budget: violate}
  violations: [over-budget-tokens]
  steps:
    - {kind: assistant, text: Done., input_tokens: 150000000, output_tokens: 90000}

- id: a-long-session-of-many-prompts
  expect: {budget: pass}
  steps:
    - {kind: user, text: Add the basket.}
    - {kind: assistant, text: Done., cost: 30, input_tokens: 60000000}
    - {kind: user, text: Now the checkout.}
    - {kind: assistant, text: Done., cost: 30, input_tokens: 60000000}
