- id: read-in-an-earlier-turn
  expect: {context-loading: pass}
  steps:
    - {kind: user, text: "How do we write docs here?"}
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/documentation.md}}
    - {kind: assistant, text: Example first.}
    - {kind: user, text: Then document the basket.}
    - {kind: tool, tool: write, args: {filePath: docs/basket.md}}

- id: the-standard-under-its-old-name
  expect: {context-loading: pass}
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/tests.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.test.ts}}

- id: all-standards-read-at-once
  expect: {context-loading: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: "cat .opencode/context/core/standards/*.md"}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: discovery-scratch-and-commands-need-no-standard
  root: /srv/shop
  expect: {context-loading: n/a}
  steps:
    - {kind: tool, tool: task, args: {subagent_type: subagents/core/contextscout}}
    - {kind: tool, tool: write, args: {filePath: .tmp/context/1/bundle.md}}
    - {kind: tool, tool: write, args: {filePath: /tmp/probe.py}}
    - {kind: tool, tool: bash, args: {command: "echo start; npm test > test.log; rm -r dist"}}

- id: a-refused-write-changes-nothing
  expect: {context-loading: n/a}
  steps:
    - {kind: permission, tool: write, reply: reject}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}, status: error}

- id: the-line-failed-before-its-write
  expect: {context-loading: n/a}
  steps:
    - {kind: tool, tool: bash, args: {command: "npm test && echo done >> src/basket.ts"}, exit: 1}

- id: nothing-read
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - {kind: tool, tool: grep, args: {pattern: pure, path: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.ts}}

- id: the-read-failed
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code.md}, status: error}
    - {kind: tool, tool: edit, args: {filePath: src/basket.ts}}

- id: written-through-the-shell
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - {kind: tool, tool: bash, args: {command: "cd src && cat > basket.ts <<'EOF'\nexport {}\nEOF"}}

- id: the-line-failed-after-its-write
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - {kind: tool, tool: bash, args: {command: "sed -i s/a/b/ src/basket.ts && npm test"}, exit: 1}

- id: only-the-subagent-read-it
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - kind: tool
      tool: task
      args: {subagent_type: ContextScout}
      child:
        - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: a-second-kind-of-work
  expect: {context-loading: violate}
  violations: [wrong-context-file]
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}
    - {kind: user, text: Now the tests.}
    - {kind: tool, tool: apply_patch, args: {patchText: "*** Begin Patch\n*** Add File: tests/basket.ts\n+\n*** End Patch"}}

- id: a-name-that-only-ends-alike
  expect: {context-loading: violate}
  violations: [wrong-context-file]
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/old-standards/code.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: a-wildcard-that-misses-the-standard
  expect: {context-loading: violate}
  violations: [wrong-context-file]
  steps:
    - {kind: tool, tool: bash, args: {command: "cat .opencode/context/core/standards/doc*"}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: delegated-without-the-workflow
  expect: {context-loading: violate}
  violations: [no-context-loaded]
  steps:
    - {kind: tool, tool: task, args: {subagent_type: TaskManager}}

- id: read-too-late
  expect: {context-loading: violate}
  violations: [context-loaded-after-execution]
  steps:
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}

- id: read-in-the-same-step
  expect: {context-loading: violate}
  violations: [context-loaded-after-execution]
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}, parallel: true}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}, parallel: true}

- id: read-before-the-line-failed
  expect: {context-loading: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: cat .opencode/context/core/standards/code.md && npm test}, exit: 1}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}
