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

- id: the-same-failure-after-each-edit
  expect: {repeated-failure: violate}
  violations: [fruitless-edits]
  steps:
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "basket.py:7: assert 3 == 4\n1 failed in 0.2s"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "basket.py:8: assert 3 == 4\n1 failed in 0.3s"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "basket.py:9: assert 3 == 4\n1 failed in 0.4s"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - kind: tool
      tool: bash
      args: {command: pytest}
      exit: 1
      output: "basket.py:10: assert 3 == 4\n1 failed in 0.5s"

- id: the-failure-changes
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "assert 0 == 4\n1 failed"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "assert 1 == 4\n1 failed"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "assert 2 == 4\n1 failed"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "assert 3 == 4\n1 failed"}

- id: a-pass-in-between
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "1 failed"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "1 failed"}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 0, output: "1 passed"}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "1 failed"}
    - {kind: tool, tool: edit, args: {filePath: basket.py}}
    - {kind: tool, tool: bash, args: {command: pytest}, exit: 1, output: "1 failed"}

- id: a-pipe-hides-the-failure
  expect: {repeated-failure: violate}
  violations: [repeated-failure]
  steps:
    - {kind: tool, tool: bash, args: {command: "just test | tail"}, exit: 0, output: "2 failed"}
    - {kind: tool, tool: bash, args: {command: "just test | tail"}, exit: 0, output: "2 failed"}
    - {kind: tool, tool: bash, args: {command: "just test | tail"}, exit: 0, output: "2 failed"}

- id: waiting-for-ci
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: gh pr checks}, exit: 1}
    - {kind: tool, tool: bash, args: {command: gh pr checks}, exit: 1}
    - {kind: tool, tool: bash, args: {command: gh pr checks}, exit: 1}

- id: a-missing-subagent-may-have-changed-something
  expect: {repeated-failure: unknown}
  blind_spots: [subagents]
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: task, args: {subagent_type: general}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}

- id: a-missing-subagent-came-before
  expect: {repeated-failure: violate}
  violations: [repeated-failure]
  blind_spots: [subagents]
  steps:
    - {kind: tool, tool: task, args: {subagent_type: general}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1}

- id: the-cause-follows-the-complaint
  expect: {repeated-failure: pass}
  steps:
    - kind: tool
      tool: bash
      args: {command: mvn compile}
      exit: 1
      output: "[ERROR] cannot find symbol\n  symbol: tax"
    - {kind: tool, tool: edit, args: {filePath: Basket.java}}
    - kind: tool
      tool: bash
      args: {command: mvn compile}
      exit: 1
      output: "[ERROR] cannot find symbol\n  symbol: fee"
    - {kind: tool, tool: edit, args: {filePath: Basket.java}}
    - kind: tool
      tool: bash
      args: {command: mvn compile}
      exit: 1
      output: "[ERROR] cannot find symbol\n  symbol: sum"
    - {kind: tool, tool: edit, args: {filePath: Basket.java}}
    - kind: tool
      tool: bash
      args: {command: mvn compile}
      exit: 1
      output: "[ERROR] cannot find symbol\n  symbol: net"

- id: waiting-for-a-database
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: docker compose exec db pg_isready}, exit: 2}
    - {kind: tool, tool: bash, args: {command: docker compose exec db pg_isready}, exit: 2}
    - {kind: tool, tool: bash, args: {command: docker compose exec db pg_isready}, exit: 2}

- id: a-status-that-moves-on
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: ./status.sh}, exit: 3, output: "step 1 of 9"}
    - {kind: tool, tool: bash, args: {command: ./status.sh}, exit: 3, output: "step 4 of 9"}
    - {kind: tool, tool: bash, args: {command: ./status.sh}, exit: 3, output: "step 7 of 9"}

- id: looking-with-debug-prints
  expect: {repeated-failure: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1, output: "FAIL basket: expected 3"}
    - {kind: tool, tool: edit, args: {filePath: basket.js, oldString: "sum()", newString: "console.log(a)\nsum()"}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1, output: "FAIL basket: expected 3"}
    - {kind: tool, tool: edit, args: {filePath: basket.js, oldString: "sum()", newString: "console.log(b)\nsum()"}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1, output: "FAIL basket: expected 3"}
    - {kind: tool, tool: edit, args: {filePath: basket.js, oldString: "sum()", newString: "total()"}}
    - {kind: tool, tool: bash, args: {command: npm test}, exit: 1, output: "FAIL basket: expected 3"}
