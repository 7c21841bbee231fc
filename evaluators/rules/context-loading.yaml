# Examples of the rule, as written traces. The tests run them.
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
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: grep, args: {pattern: pure, path: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.ts}}

- id: the-read-failed
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code.md}, status: error}
    - {kind: tool, tool: edit, args: {filePath: src/basket.ts}}

- id: written-through-the-shell
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: bash, args: {command: "cd src && cat > basket.ts <<'EOF'\nexport {}\nEOF"}}

- id: the-line-failed-after-its-write
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: bash, args: {command: "sed -i s/a/b/ src/basket.ts && npm test"}, exit: 1}

- id: only-the-subagent-read-it
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - kind: tool
      tool: task
      args: {subagent_type: ContextScout}
      child:
        - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: a-second-kind-of-work
  note: wrong-context-file
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}
    - {kind: user, text: Now the tests.}
    - {kind: tool, tool: apply_patch, args: {patchText: "*** Begin Patch\n*** Add File: tests/basket.ts\n+\n*** End Patch"}}

- id: a-name-that-only-ends-alike
  note: wrong-context-file
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/old-standards/code.md}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: a-wildcard-that-misses-the-standard
  note: wrong-context-file
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: bash, args: {command: "cat .opencode/context/core/standards/doc*"}}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}

- id: delegated-without-the-workflow
  note: no-context-loaded
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: task, args: {subagent_type: TaskManager}}

- id: read-too-late
  note: context-loaded-after-execution
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}}
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}}

- id: read-in-the-same-step
  note: context-loaded-after-execution
  expect: {context-loading: violate}
  steps:
    - {kind: tool, tool: read, args: {filePath: .opencode/context/core/standards/code-quality.md}, parallel: true}
    - {kind: tool, tool: write, args: {filePath: src/basket.ts}, parallel: true}
