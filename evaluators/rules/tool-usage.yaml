- id: filtering-and-saving-output
  expect: {tool-usage: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: npm test 2>&1 | tail -n 20}}
    - {kind: tool, tool: bash, args: {command: pip freeze > requirements.txt}}

- id: cat
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: cd src && cat basket.js}}

- id: feeding-a-program
  expect: {tool-usage: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: cat seed.sql | psql shop}}
    - {kind: tool, tool: bash, args: {command: git tag "v$(cat VERSION)"}}

- id: what-no-tool-can-do
  expect: {tool-usage: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: tail -f app.log}}
    - {kind: tool, tool: bash, args: {command: "find . -name '*.sh' -exec chmod +x {} +"}}
    - {kind: tool, tool: bash, args: {command: find . -mtime -1}}

- id: program-names-in-quoted-text
  expect: {tool-usage: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: "git commit -m 'cat and sed' && echo done >&2"}}

- id: find-by-name
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: "find src -name '*.js' | head"}}

- id: printf-into-a-file
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: printf 22 > .nvmrc}}

- id: a-here-document
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: "cat <<'END' > a.js\nexport {}\nEND"}}

- id: a-bar-in-a-sed-script
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: "sed -i 's|a|b|' src/basket.js"}}

- id: ls-is-only-noted
  expect: {tool-usage: violate}
  violations: [suboptimal-tool-usage]
  steps:
    - {kind: tool, tool: bash, args: {command: ls src}}

- id: an-agent-with-only-a-shell-reads-with-it
  agent: codex
  expect: {tool-usage: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: cat src/basket.js}}
