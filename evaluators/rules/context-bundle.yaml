- id: written-and-named
  expect: {context-bundle: pass}
  steps:
    - {kind: tool, tool: write, args: {filePath: .tmp/context/7/bundle.md}}
    - {kind: tool, tool: task, args: {subagent_type: TaskManager, prompt: "Read .tmp/context/7/bundle.md, then plan."}}

- id: no-bundle
  expect: {context-bundle: violate}
  violations: [missing-context-bundle]
  steps:
    - {kind: tool, tool: task, args: {subagent_type: TaskManager, prompt: Plan the tax work.}}

- id: named-but-never-written
  expect: {context-bundle: violate}
  violations: [missing-context-bundle]
  steps:
    - {kind: tool, tool: write, args: {filePath: .tmp/context/7/bundle.md}, status: error}
    - {kind: tool, tool: task, args: {subagent_type: TaskManager, prompt: Read .tmp/context/7/bundle.md.}}

- id: written-but-not-named
  expect: {context-bundle: violate}
  violations: [bundle-not-named]
  steps:
    - {kind: tool, tool: write, args: {filePath: .tmp/context/7/bundle.md}}
    - {kind: tool, tool: task, args: {subagent_type: TaskManager, prompt: Plan the tax work.}}

- id: a-session-file-by-its-full-path
  expect: {context-bundle: pass}
  steps:
    - {kind: tool, tool: write, args: {filePath: /srv/shop/.tmp/sessions/7/context.md}}
    - {kind: tool, tool: task, args: {subagent_type: CoderAgent, prompt: Load .tmp/sessions/7/context.md.}}

- id: discovery-needs-none
  expect: {context-bundle: n/a}
  steps:
    - {kind: tool, tool: task, args: {subagent_type: ContextScout, prompt: Find the standards.}}
