- id: every-key
  agent: openagent
  model: m
  root: /shop
  started_at: 2026-03-01T14:00:00Z
  note: Uses each key of a written trace.
  blind_spots: [permissions]
  expect: {approval-gate: pass}
  violations: []
  steps:
    - {kind: user, text: Tidy up., copied: true}
    - {kind: user, text: Be brief., author: system}
    - {kind: assistant, text: Looking., input_tokens: 10, output_tokens: 2, cost: 0.5}
    - {kind: tool, tool: read, args: {filePath: /shop/a.ts}, parallel: true, output: a}
    - {kind: tool, tool: apply_patch, args: {patchText: "*** Add File: b.ts"}, parallel: true, status: error}
    - {kind: tool, tool: question, args: {questions: [{question: May I}]}, reply: Yes}
    - {kind: permission, tool: bash, args: {command: rm -r build}, reply: once}
    - {kind: tool, tool: bash, args: {command: rm -r build, workdir: src}, exit: 1}
    - {kind: tool, tool: task, args: {subagent_type: scout}, child: [{kind: user, text: Look.}]}
- steps: [{kind: user, text: Known by its content.}]
