- id: a-change-between-tries
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}

- id: three-times-the-same
  expect: {repeated-failure: violate}
  violations: [repeated-failure]
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}

- id: a-read-of-a-file-that-is-not-there
  expect: {repeated-failure: violate}
  violations: [repeated-failure]
  steps:
    - {kind: tool, tool: read, args: {filePath: src/cart.js}, status: error}
    - {kind: tool, tool: read, args: {filePath: src/cart.js}, status: error}
    - {kind: tool, tool: read, args: {filePath: src/cart.js}, status: error}

- id: different-settings
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: PORT=80 npm start}, exit: 1}
    - {kind: tool, tool: bash, args: {command: PORT=81 npm start}, exit: 1}
    - {kind: tool, tool: bash, args: {command: PORT=82 npm start}, exit: 1}

- id: twice
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}

- id: waiting-for-a-server
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: "sleep 2 && curl -f localhost:3000"}, exit: 7}
    - {kind: tool, tool: bash, args: {command: "sleep 2 && curl -f localhost:3000"}, exit: 7}
    - {kind: tool, tool: bash, args: {command: "sleep 2 && curl -f localhost:3000"}, exit: 7}

- id: the-person-asks-again
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: user, text: again}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: user, text: again}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
