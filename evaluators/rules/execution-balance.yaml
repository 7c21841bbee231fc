- id: looked-first
  expect: {execution-balance: pass}
  steps:
    - {kind: tool, tool: grep, args: {pattern: total}}
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: bash, args: {command: npm test}}

- id: changed-without-reading
  expect: {execution-balance: violate}
  violations: [execution-before-read]
  steps:
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}

- id: the-read-failed
  expect: {execution-balance: violate}
  violations: [execution-before-read]
  steps:
    - {kind: tool, tool: read, args: {filePath: src/baskets.js}, status: error}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: issued-together
  expect: {execution-balance: violate}
  violations: [execution-before-read]
  steps:
    - {kind: tool, tool: read, args: {filePath: src/basket.js}, parallel: true}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}, parallel: true}

- id: only-the-scout-looked
  expect: {execution-balance: violate}
  violations: [execution-before-read]
  steps:
    - kind: tool
      tool: task
      args: {subagent_type: ContextScout}
      child:
        - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: looked-through-the-shell
  expect: {execution-balance: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: rg total src}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: too-little
  expect: {execution-balance: violate}
  violations: [insufficient-read]
  steps:
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/tax.js}}

- id: checking-is-not-acting
  expect: {execution-balance: pass}
  steps:
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: bash, args: {command: npm test}}
    - {kind: tool, tool: bash, args: {command: npm run lint}}

- id: commands-alone
  expect: {execution-balance: n/a}
  steps:
    - {kind: tool, tool: bash, args: {command: npm run build}}
