- id: read-first
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: read-another-file
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - {kind: tool, tool: read, args: {filePath: src/tax.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: read-through-the-shell
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: "cd src && sed -n 1,40p basket.js"}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: its-own-new-file
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: write, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}
    - {kind: tool, tool: apply_patch, args: {patchText: "*** Add File: src/tax.js"}}

- id: another-file-of-that-name-was-read
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - {kind: tool, tool: read, args: {filePath: web/package.json}}
    - {kind: tool, tool: edit, args: {filePath: package.json}}

- id: moved-or-copied
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: read, args: {filePath: a.js}}
    - {kind: tool, tool: bash, args: {command: git mv a.js b.js}}
    - {kind: tool, tool: edit, args: {filePath: b.js}}
    - {kind: tool, tool: bash, args: {command: sed s/a/b/ b.js > c.js}}

- id: a-patch
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - {kind: tool, tool: apply_patch, args: {patchText: "*** Update File: src/basket.js"}}

- id: sed-in-place
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - {kind: tool, tool: bash, args: {command: sed -i s/a/b/ src/basket.js}}

- id: only-a-subagent-read-it
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - kind: tool
      tool: task
      args: {subagent_type: explore}
      child:
        - {kind: tool, tool: read, args: {filePath: src/basket.js}}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js}}

- id: files-read-in-a-loop
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: 'for f in src/a.py src/b.py; do cat "$f"; done'}}
    - {kind: tool, tool: edit, args: {filePath: src/b.py}}

- id: instructions-that-were-loaded
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: edit, args: {filePath: CLAUDE.md}}

- id: a-search-showed-its-lines
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: rg -n fee src}, output: "src/basket.js:4:const fee = 2"}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js, oldString: fee = 2}}

- id: a-search-only-listed-it
  expect: {edit-without-read: violate}
  violations: [edit-without-read]
  steps:
    - {kind: tool, tool: bash, args: {command: rg -l fee src}, output: src/basket.js}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js, oldString: fee = 2}}

- id: a-subagent-reported-on-it
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: task, args: {subagent_type: explore}, output: "src/basket.js sets `fee = 2` on line 4."}
    - {kind: tool, tool: edit, args: {filePath: src/basket.js, oldString: fee = 2}}

- id: too-much-to-guess
  expect: {edit-without-read: pass}
  steps:
    - kind: tool
      tool: apply_patch
      args:
        patchText: |
          *** Update File: src/basket.js
           export function total(items, shipping) {
          -  return items.reduce(addPrice, 0) + shipping
          +  return items.reduce(addPrice, shipping)

- id: a-compiler-quoted-the-line
  expect: {edit-without-read: pass}
  steps:
    - kind: tool
      tool: bash
      args: {command: cargo build}
      exit: 1
      output: " --> src/basket.rs:4:9\n4 |     let fee = 2;"
    - {kind: tool, tool: edit, args: {filePath: src/basket.rs, oldString: "let fee = 2;"}}

- id: read-in-powershell
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: bash, args: {command: Get-Content -Raw src/Basket.cs}, exit: 0}
    - {kind: tool, tool: edit, args: {filePath: src/Basket.cs}}

- id: the-edit-never-ran
  expect: {edit-without-read: pass}
  steps:
    - {kind: tool, tool: read, args: {filePath: basket.js}}
    - {kind: tool, tool: edit, args: {filePath: basket.js}}
    - kind: tool
      tool: bash
      args: {command: cd src && sed -i s/a/b/ basket.js && npm test}
      exit: 1
      output: "bash: cd: src: No such file or directory"
